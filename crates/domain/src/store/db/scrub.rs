//! Overwriting deleted rows in SQLite's files now, and not at some later checkpoint.
//!
//! SQLite keeps them for as long as an earlier reader, such as a backup, still reads. Waiting for that reader would hold
//! up every write, so each attempt is brief, and a job repeats it.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use sea_orm::{
    DbErr,
    sqlx::{self, ConnectOptions, Connection, SqlitePool},
};

use super::Db;

/// How long one attempt holds up writes while it waits for readers.
const READERS_GET: Duration = Duration::from_millis(25);
const ATTEMPTS: u32 = 10;
const PAUSE: Duration = Duration::from_millis(200);

/// Whether deleted rows are gone from the files too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scrub {
    Done,
    /// They will be once a long reader has ended.
    Pending,
}

impl Db {
    pub(crate) async fn scrub(&self) -> Result<Scrub, DbErr> {
        if self.is_shared() {
            return Ok(Scrub::Done);
        }
        self.scrubs.asked.fetch_add(1, Ordering::SeqCst);
        for _ in 0..ATTEMPTS {
            if self.scrub_if_pending().await? == Scrub::Done {
                return Ok(Scrub::Done);
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(Scrub::Pending)
    }

    pub(crate) async fn scrub_if_pending(&self) -> Result<Scrub, DbErr> {
        let asked = self.scrubs.asked.load(Ordering::SeqCst);
        if self.is_shared() || self.scrubs.done.load(Ordering::SeqCst) >= asked {
            return Ok(Scrub::Done);
        }
        let (writer, _) = self.write.current();
        let emptied = empty_journal(writer.get_sqlite_connection_pool()).await;
        if !emptied.map_err(super::failed)? {
            return Ok(Scrub::Pending);
        }
        self.scrubs.done.fetch_max(asked, Ordering::SeqCst);
        Ok(Scrub::Done)
    }
}

/// How many scrubs have been asked for, and how many of those are done.
pub(super) struct Scrubs {
    asked: AtomicU64,
    done: AtomicU64,
}

impl Default for Scrubs {
    /// The server before this one may have left one undone.
    fn default() -> Self {
        Self { asked: 1.into(), done: 0.into() }
    }
}

async fn empty_journal(writer: &SqlitePool) -> sqlx::Result<bool> {
    let mut impatient = writer.connect_options().as_ref().clone().busy_timeout(READERS_GET).connect().await?;
    // Under load, the writer would otherwise never leave its lock free for long enough.
    let held = writer.acquire().await?;
    let is_busy: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut impatient).await?;
    drop(held);
    impatient.close().await?;
    Ok(!is_busy)
}
