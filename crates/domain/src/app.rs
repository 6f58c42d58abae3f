use std::{
    ops::Deref,
    sync::{Arc, Weak},
};

use a2a::outbound::Policy;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Result, Settings,
    accounts::guesses::Guesses,
    cache::Cache,
    cards::Press,
    db::Db,
    directory::Directories,
    engines::library::Libraries,
    jobs,
    secrets::Vault,
    stamps::Stamps,
    turns::{Turns, recovery},
};

/// A running replica. Clones share it.
#[derive(Clone)]
pub struct App(Arc<Replica>);

/// For what the replica itself holds, which must not keep it alive.
#[derive(Clone)]
pub(crate) struct WeakApp(Weak<Replica>);

impl WeakApp {
    pub fn upgrade(&self) -> Option<App> {
        self.0.upgrade().map(App)
    }
}

pub struct Replica {
    pub db: Db,
    pub settings: Settings,
    pub vault: Vault,
    pub(crate) cache: Cache,
    pub(crate) directories: Directories,
    pub(crate) libraries: Libraries,
    /// The outbound rule, with the HTTP clients that keep to it.
    pub(crate) outbound: Policy,
    pub(crate) press: Press,
    pub(crate) fetches: crate::readers::Fetches,
    pub(crate) guesses: Guesses,
    pub(crate) stamps: Stamps,
    pub(crate) turns: Turns,
    pub(crate) jobs: TaskTracker,
    pub(crate) stopping: CancellationToken,
}

impl App {
    pub async fn start(db: Db, vault: Vault, settings: Settings) -> Result<Self> {
        let app = Self(Arc::new(Replica {
            cache: Cache::new(&db),
            directories: Directories::default(),
            libraries: Libraries::default(),
            outbound: Policy::allowing(settings.allow_outbound.clone()),
            press: Press::default(),
            fetches: Default::default(),
            guesses: Guesses::default(),
            stamps: Stamps::default(),
            turns: Turns::new(&db),
            jobs: TaskTracker::new(),
            stopping: CancellationToken::new(),
            db,
            settings,
            vault,
        }));
        recovery::beat(app.clone()).await?;
        recovery::fail_orphans(app.clone()).await?;
        crate::signing::ensure_key(&app.db, &app.vault).await?;
        crate::cards::history::record_start(&app).await?;
        jobs::start(&app);
        Ok(app)
    }

    /// Whether the replica takes messages and its database answers.
    pub async fn check(&self) -> Result<()> {
        self.turns.accepting()?;
        self.cache.current().await.map(drop)
    }

    pub(crate) fn downgrade(&self) -> WeakApp {
        WeakApp(Arc::downgrade(&self.0))
    }

    /// Ends the background jobs, writes what they had batched, and closes the database.
    pub async fn stop(&self) -> Result<()> {
        self.stopping.cancel();
        self.jobs.close();
        self.jobs.wait().await;
        jobs::flush(self).await?;
        self.cache.close().await?;
        Ok(self.db.close().await?)
    }
}

impl Deref for App {
    type Target = Replica;

    fn deref(&self) -> &Replica {
        &self.0
    }
}
