//! Group commit: the task writes of all turns that are waiting share one synced transaction.

use std::sync::Arc;

use bytes::Bytes;
use futures::{FutureExt, TryFutureExt};
use tokio::sync::{Semaphore, oneshot};
use types::FileId;

pub(crate) use super::write::{Outcome, Write, WriteKind};
use super::{
    commit::{self, Queued},
    task_rows,
    uploads::{self, Upload},
};
use crate::{
    Error, Result,
    store::{
        Store,
        batch::Batcher,
        db::{Db, Session},
    },
    tasks::limits::Meters,
};

const MOST_AT_ONCE: usize = 256;
/// A commit has one such row at most, so a small write never waits long.
const LARGE_ROW_BYTES: usize = 128 << 10;

#[derive(Clone)]
pub(crate) struct Writer {
    db: Db,
    commits: Arc<Batcher<Queued, Outcome>>,
    large_rows: Arc<Semaphore>,
}

impl Writer {
    pub fn start(db: Db, meters: Arc<Meters>) -> Self {
        let shared = Arc::new((db.clone(), meters));
        let commits = Batcher::start(MOST_AT_ONCE, move |writes| {
            let (shared, writes) = (shared.clone(), Arc::<[Queued]>::from(writes));
            async move {
                let (db, meters) = &*shared;
                match commit_some(db, meters, &writes, None).await? {
                    Ok(outcomes) => Ok(outcomes.into_iter().map(Ok).collect()),
                    Err(error) if writes.len() == 1 => Err(error),
                    Err(_) => Ok(commit_each(db, meters, &writes).await),
                }
            }
        });
        Self { db, commits: Arc::new(commits), large_rows: Arc::new(Semaphore::new(1)) }
    }

    /// Whether the write won. Once it is queued, it stays so if the future is dropped.
    pub fn ask(&self, write: Write) -> impl Future<Output = Result<bool>> + use<> {
        self.queue(write, Vec::new()).map_ok(|outcome| outcome.won)
    }

    /// As [`Writer::ask`], with the files that are new to the task.
    pub async fn ask_with(&self, app: &Store, write: Write, files: &[(FileId, Bytes)]) -> Result<Outcome> {
        if files.is_empty() {
            return self.queue(write, Vec::new()).await;
        }
        // A task of its own, so that no transaction is open while the turn waits for a core.
        let (writer, app, files) = (self.clone(), app.clone(), files.to_vec());
        let storing = async move { uploads::storing(&app, &files, |uploads| writer.queue(write, uploads)).await };
        tokio::spawn(storing).await.map_err(Error::internal)?
    }

    fn queue(&self, write: Write, uploads: Vec<Upload>) -> impl Future<Output = Result<Outcome>> + use<> {
        if write.row.text_bytes() <= LARGE_ROW_BYTES {
            return self.commits.ask(Queued { write, uploads }).left_future();
        }
        let Self { db, commits, large_rows } = self.clone();
        let in_turn = async move {
            let turn = large_rows.acquire_owned().await;
            let (outcome, (tell, told)) = (commits.ask(Queued { write, uploads }), oneshot::channel());
            tokio::spawn(async move {
                drop(tell.send(outcome.await));
                db.checkpoint().await;
                drop(turn);
            });
            told.await.map_err(Error::internal)?
        };
        in_turn.boxed().right_future()
    }
}

/// Finds the bad write of a batch that failed, and lets the others through.
async fn commit_each(db: &Db, meters: &Meters, writes: &Arc<[Queued]>) -> Vec<Result<Outcome>> {
    let mut outcomes = Vec::new();
    for place in 0..writes.len() {
        match commit_some(db, meters, writes, Some(place)).await {
            Ok(outcome) => outcomes.push(outcome.map(|only| only[0])),
            Err(away) => {
                outcomes.resize(writes.len(), Err(away));
                break;
            }
        }
    }
    outcomes
}

/// Commits all `writes`, or the one at the place `again`. The outer error means that no transaction began.
async fn commit_some(
    db: &Db,
    meters: &Meters,
    writes: &Arc<[Queued]>,
    again: Option<usize>,
) -> Result<Result<Vec<Outcome>>> {
    let writes = writes.clone();
    let committed = db.commit_batch(move |db: Session| {
        async move {
            let Some(place) = again else { return commit::write_all(db, &writes).await };
            // A commit can go through and yet be reported as failed. Its task is then stored, and charged.
            let Write { kind, row, .. } = &writes[place].write;
            if *kind == WriteKind::Open && task_rows::exists(db, row.id).await? {
                return Ok((vec![Outcome { won: true, grant: None }], Vec::new()));
            }
            commit::write_all(db, &writes[place..=place]).await
        }
        .boxed()
    });
    Ok(committed.await?.map(|(outcomes, readings)| {
        metrics::histogram!("doorplate_writes_per_commit").record(outcomes.len() as f64);
        readings.iter().for_each(|stored| meters.of(stored.caller_id).learn(stored));
        outcomes
    }))
}
