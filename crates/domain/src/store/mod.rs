//! The database and the ways to use it: rows, changes, caching, batching and background jobs.

pub(crate) mod batch;
pub(crate) mod cache;
pub(crate) mod change;
pub mod db;
pub(crate) mod jobs;
pub(crate) mod json_text;
pub(crate) mod last_used;
pub(crate) mod precondition;
pub(crate) mod rows;
pub(crate) mod scoped;
pub mod secrets;

use std::{ops::Deref, sync::Arc, time::Duration};

use self::{cache::Generations, db::Db, jobs::Jobs, last_used::LastUsed, secrets::Vault};
use crate::base::Settings;

/// The state of this floor. Clones share it.
#[derive(Clone)]
pub struct Store(Arc<StoreState>);

pub struct StoreState {
    pub settings: Settings,
    pub(crate) db: Db,
    pub(crate) vault: Vault,
    pub(crate) generations: Generations,
    pub(crate) last_used: LastUsed,
    pub(crate) jobs: Jobs,
}

impl Store {
    pub(crate) fn new(db: Db, vault: Vault, settings: Settings) -> Self {
        let (generations, jobs) = (Generations::new(&db), Jobs::new(&db));
        Self(Arc::new(StoreState { settings, db, vault, generations, last_used: LastUsed::default(), jobs }))
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.every("watch settings", Duration::from_millis(200), self, cache::watch);
        self.jobs.every("store last uses", Duration::from_secs(1), self, last_used::flush);
        self.jobs.every("scrub", Duration::from_secs(1), &self.db, async |db: Db| {
            Ok(db.scrub_if_pending().await.map(drop)?)
        });
    }
}

impl Deref for Store {
    type Target = StoreState;

    fn deref(&self) -> &StoreState {
        &self.0
    }
}
