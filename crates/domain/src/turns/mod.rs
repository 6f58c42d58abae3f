//! Tasks, and the turns that answer them.
//!
//! A turn runs apart from the request that began it and writes into a [`live::Live`] task, which any number of
//! [`Follower`]s read at their own pace. Every state goes through [`writer`] before a follower hears of it.

mod cancel;
mod conversation;
mod follower;
mod ledger;
mod list;
mod live;
mod loader;
mod meter;
mod read;
mod record;
pub(crate) mod recovery;
mod run;
mod send;
mod writer;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub use cancel::cancel;
pub(crate) use cancel::cancel_in;
pub(crate) use conversation::Conversation;
pub use follower::{Follower, Update};
pub use list::{TaskList, list};
use parking_lot::Mutex;
pub(crate) use read::{current, follow, thread};
pub use read::{get, subscribe};
pub(crate) use record::spelled_out;
pub use record::{ANSWER_ARTIFACT, Record, data_artifact};
pub use send::{send, send_as_member};
use tokio_util::task::TaskTracker;
use types::{ReplicaId, TaskId};

use crate::{App, Error, ErrorKind, db::Db};

/// Why a request about a task was not carried out.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no such task.")]
    NotFound,
    #[error("The task has already ended, so it cannot be canceled.")]
    NotCancelable,
    /// The task is in the wrong state for this.
    #[error("{0}")]
    NotNow(&'static str),
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{limit}. Try again in {} s.", wait.as_secs())]
    Limited { limit: String, wait: Duration },
    #[error(transparent)]
    Failed(#[from] Error),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal {
            Refusal::NotFound => ErrorKind::NotFound,
            Refusal::NotCancelable | Refusal::NotNow(_) => ErrorKind::Conflict,
            Refusal::Invalid(_) => ErrorKind::Invalid,
            Refusal::Limited { .. } => ErrorKind::Throttled,
            Refusal::Failed(error) => return error,
        };
        Self::new(kind, refusal.to_string())
    }
}

/// This replica's part in running tasks.
pub(crate) struct Turns {
    replica: ReplicaId,
    writer: writer::Writer,
    loader: loader::Loader,
    meters: Arc<meter::Meters>,
    /// The tasks whose turn runs here.
    running: Mutex<HashMap<TaskId, Arc<live::Live>>>,
    audiences: follower::Audiences,
    presence: recovery::Presence,
    tracker: TaskTracker,
    draining: AtomicBool,
}

impl Turns {
    pub fn new(db: &Db) -> Self {
        let replica = ReplicaId::generate();
        let meters = Arc::new(meter::Meters::new(db, replica));
        Self {
            writer: writer::start(db.clone(), meters.clone()),
            loader: loader::start(db),
            running: Mutex::default(),
            audiences: follower::Audiences::default(),
            presence: recovery::Presence::default(),
            tracker: TaskTracker::new(),
            draining: AtomicBool::new(false),
            replica,
            meters,
        }
    }

    /// An error once the replica has begun to stop.
    pub fn accepting(&self) -> Result<(), Error> {
        if self.draining.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Unavailable, "This server is shutting down. Try again shortly."));
        }
        Ok(())
    }

    fn live(&self, task: TaskId) -> Option<Arc<live::Live>> {
        self.running.lock().get(&task).cloned()
    }
}

/// Takes no more messages, lets running turns finish within `grace`, and fails the rest.
pub async fn drain(app: &App, grace: Duration) {
    const LAST_WRITES: Duration = Duration::from_secs(3);
    let turns = &app.turns;
    turns.draining.store(true, Ordering::Relaxed);
    turns.tracker.close();
    if tokio::time::timeout(grace, turns.tracker.wait()).await.is_err() {
        turns.running.lock().values().for_each(|live| live.stop(live::Stop::Shutdown));
        drop(tokio::time::timeout(LAST_WRITES, turns.tracker.wait()).await);
    }
}
