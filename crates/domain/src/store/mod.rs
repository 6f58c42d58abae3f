//! The database and the ways to use it: rows, changes, caching, batching, the budgets of memory and disk, and background jobs.

pub(crate) mod batch;
pub(crate) mod cache;
pub(crate) mod change;
pub mod db;
pub(crate) mod deliveries;
pub(crate) mod disk;
pub(crate) mod generations;
pub mod in_flight;
pub(crate) mod jobs;
pub(crate) mod json_text;
pub(crate) mod last_used;
pub(crate) mod precondition;
pub(crate) mod rows;
pub(crate) mod scoped;
pub mod secrets;

use std::{ops::Deref, sync::Arc, time::Duration};

use tokio::sync::Semaphore;

use self::{
    db::Db, disk::Disk, generations::Generations, in_flight::InFlight, jobs::Jobs, last_used::LastUsed, secrets::Vault,
};
use crate::base::Settings;

/// The state of this floor. Clones share it.
#[derive(Clone)]
pub struct Store(Arc<StoreState>);

pub struct StoreState {
    pub settings: Settings,
    pub(crate) db: Db,
    pub(crate) vault: Vault,
    pub(crate) generations: Generations,
    /// Leaves the cabinet some connections while many requests miss the cache.
    cache_loads: Semaphore,
    pub(crate) in_flight: InFlight,
    pub(crate) disk: Disk,
    pub(crate) last_used: LastUsed,
    pub(crate) jobs: Jobs,
}

impl Store {
    pub(crate) fn new(db: Db, vault: Vault, settings: Settings) -> Self {
        Self(Arc::new(StoreState {
            generations: Generations::new(&db),
            cache_loads: Semaphore::new(2),
            in_flight: InFlight::new(&settings),
            disk: Disk::new(&db),
            last_used: LastUsed::default(),
            jobs: Jobs::new(&db),
            settings,
            db,
            vault,
        }))
    }

    /// What all requests and turns hold of the budget.
    pub fn bytes_in_flight(&self) -> usize {
        self.in_flight.bytes()
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.every("watch settings", Duration::from_millis(200), self, async |app| app.generations.watch().await);
        self.jobs.every("measure the disk", Duration::from_millis(250), self, disk::measure);
        self.jobs.every("measure memory", Duration::from_secs(1), self, async |app| {
            metrics::gauge!("doorplate_bytes_in_flight").set(app.bytes_in_flight() as f64);
            Ok(())
        });
        self.jobs.every("store last uses", Duration::from_secs(1), self, last_used::flush);
        self.jobs.once_every("forget deliveries", Duration::from_secs(3_600), &self.db, deliveries::forget_old);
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
