//! Starts the floors, and stops them.

use std::{ops::Deref, path::Path};

use sea_orm::DbErr;

use crate::{
    Result,
    base::Settings,
    catalog::Catalog,
    engines::Engines,
    people::People,
    publishing::{Publishing, card_history, readers, signing},
    reports,
    store::{
        Store,
        db::{ChangeHook, Db},
        deliveries::{self, NotSent},
        disk, last_used,
        rows::delivery,
        secrets::Vault,
    },
    tasks::{Tasks, push, recovery},
};

const RECORD_CARD_VERSIONS: ChangeHook = |db, entries| Box::pin(card_history::record_change(db, entries));

async fn prepare_delivery(app: Tasks, delivery: delivery::Model) -> Result<reqwest::RequestBuilder, NotSent> {
    match delivery.task_id {
        Some(task) => push::prepare(&app, &delivery, task).await,
        None => reports::alerts::prepare(&app, delivery).await,
    }
}

/// Opens the SQLite database in `file`, creating and migrating it as needed.
pub async fn open_sqlite(file: &Path) -> Result<Db, DbErr> {
    Db::sqlite(file, RECORD_CARD_VERSIONS).await
}

/// Connects to PostgreSQL, and migrates it as needed.
pub async fn open_postgres(url: &str) -> Result<Db, DbErr> {
    Db::postgres(url, RECORD_CARD_VERSIONS).await
}

/// A running replica. It dereferences to the state of each floor, and clones share it.
#[derive(Clone)]
pub struct App(Tasks);

impl App {
    pub async fn start(db: Db, vault: Vault, settings: Settings) -> Result<Self> {
        let catalog = Catalog::new(People::new(Store::new(db, vault, settings)));
        let app = Self(Tasks::new(Engines::new(Publishing::new(catalog))));
        disk::measure(Store::clone(&app)).await?;
        recovery::heartbeat(Tasks::clone(&app)).await?;
        signing::ensure_key(&app.db, &app.vault).await?;
        card_history::record_start(&app).await?;
        recovery::recover_orphans(Tasks::clone(&app)).await?;

        Store::start_jobs(&app);
        People::start_jobs(&app);
        Catalog::start_jobs(&app);
        Publishing::start_jobs(&app);
        Tasks::start_jobs(&app);
        reports::start_jobs(&app);
        let tasks = Tasks::clone(&app);
        deliveries::start(&app, move |delivery| prepare_delivery(tasks.clone(), delivery));
        Ok(app)
    }

    /// Whether the replica takes messages and its database answers.
    pub async fn check(&self) -> Result<()> {
        self.require_accepting()?;
        self.disk.require_room(0)?;
        self.generations.current().await.map(drop)
    }

    /// Ends the background jobs, writes what they had batched, and closes the database.
    pub async fn stop(&self) -> Result<()> {
        self.jobs.stop().await;
        recovery::sign_off(self).await?;
        last_used::flush(Store::clone(self)).await?;
        readers::flush(Publishing::clone(self)).await?;
        Ok(self.db.close().await?)
    }

    /// For tests of a full disk: SQLite's limit holds only on the connections that set it.
    #[doc(hidden)]
    pub async fn limit_sqlite_pages(&self, pages: u32) -> Result<()> {
        self.db.set_writers_pragma(&format!("PRAGMA max_page_count = {pages}")).await
    }
}

impl Deref for App {
    type Target = Tasks;

    fn deref(&self) -> &Tasks {
        &self.0
    }
}
