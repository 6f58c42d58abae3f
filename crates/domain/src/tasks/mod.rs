//! Tasks, and the turns that answer them. [`message`] is the way from a message to its answer.
//!
//! A turn runs apart from the request that began it and writes into a [`live::LiveTask`], which any number of
//! [`Follower`]s read at their own pace. Every state goes through [`storage::writer`] before a follower hears of it.

mod addresses;
mod ask;
mod budget;
mod cancel;
pub mod chat;
mod conversation;
mod download;
mod error;
mod files;
mod follow;
mod limits;
mod list;
mod live;
mod message;
pub mod own;
mod partner_meter;
pub mod push;
mod read;
mod record;
pub(crate) mod recovery;
mod storage;
pub mod visitor;

use std::{
    collections::{HashMap, HashSet},
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub use ask::ask;
pub use cancel::cancel;
pub(crate) use cancel::cancel_in;
pub(crate) use conversation::ConversationKey;
pub(crate) use download::download_from;
pub use download::{Download, download};
pub use error::TaskError;
pub(crate) use follow::follow;
pub use follow::subscribe;
pub use limits::{Quota, Quotas};
pub use list::{TaskList, list};
pub use live::{Follower, Update};
pub use message::send;
use parking_lot::Mutex;
pub use partner_meter::PartnerMeter;
pub(crate) use read::current;
pub use read::get;
pub use record::TaskRecord;
pub(crate) use storage::{scan, uploads};
use tokio_util::task::TaskTracker;
use types::{ReplicaId, TaskId};

use self::{
    limits::Meters,
    live::{LiveTask, StopReason, SubscriberCounts},
    storage::{loader, writer},
};
pub use crate::engines::RequestExtras;
use crate::{Error, ErrorKind, Result, engines::Engines, store::Store};

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct Tasks(Arc<TasksState>);

pub struct TasksState {
    engines: Engines,
    replica: ReplicaId,
    writer: writer::Writer,
    loader: loader::Loader,
    meters: Arc<Meters>,
    /// The tasks whose turn runs here.
    running: Mutex<HashMap<TaskId, Arc<LiveTask>>>,
    /// Those whose turn ran here and could not store its ending, until they are recovered.
    given_up: Mutex<HashSet<TaskId>>,
    subscribers: SubscriberCounts,
    heartbeats: recovery::Heartbeats,
    turns: TaskTracker,
    draining: AtomicBool,
}

impl Tasks {
    pub(crate) fn new(engines: Engines) -> Self {
        let (db, replica) = (&engines.db, ReplicaId::generate());
        let meters = Arc::new(Meters::new(db, replica));
        Self(Arc::new(TasksState {
            writer: writer::Writer::start(db.clone(), meters.clone()),
            loader: loader::Loader::start(db),
            running: Mutex::default(),
            given_up: Mutex::default(),
            subscribers: SubscriberCounts::default(),
            heartbeats: recovery::Heartbeats::default(),
            turns: TaskTracker::new(),
            draining: AtomicBool::new(false),
            engines,
            replica,
            meters,
        }))
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.every("notice cancellations", Duration::from_millis(200), self, recovery::notice_cancellations);
        self.jobs.every("heartbeat", recovery::HEARTBEAT, self, recovery::heartbeat);
        self.jobs.every("recover orphans", recovery::HEARTBEAT, self, recovery::recover_orphans);
        self.jobs.every("forget addresses", Duration::from_secs(600), &self.meters, limits::forget_idle_addresses);
        self.jobs.once_every("drop abandoned reservations", budget::ABANDONED_AFTER, self, budget::drop_abandoned);
        self.jobs.once_every(
            "discard uploads",
            Duration::from_secs(60),
            &Store::clone(self),
            uploads::discard_abandoned,
        );
        self.jobs.once_every("forget push configs", Duration::from_secs(3_600), self, push::forget_old);
        self.jobs.once_every("forget replicas", Duration::from_secs(3_600), self, recovery::forget_replicas);
    }

    /// Takes no more messages, and lets running turns finish within `grace`. It hands over or fails the rest.
    pub async fn drain(&self, grace: Duration) {
        const LAST_WRITES: Duration = Duration::from_secs(3);
        self.draining.store(true, Ordering::Relaxed);
        self.turns.close();
        if tokio::time::timeout(grace, self.turns.wait()).await.is_err() {
            self.handing_over.cancel();
            self.running.lock().values().for_each(|live| live.stop(StopReason::Shutdown));
            drop(tokio::time::timeout(LAST_WRITES, self.turns.wait()).await);
        }
    }

    /// An error once the replica has begun to stop.
    pub(crate) fn require_accepting(&self) -> Result<()> {
        if self.draining.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Unavailable, "This server is shutting down. Try again shortly."));
        }
        Ok(())
    }

    fn running_here(&self, task: TaskId) -> Option<Arc<LiveTask>> {
        self.running.lock().get(&task).cloned()
    }
}

impl Deref for Tasks {
    type Target = TasksState;

    fn deref(&self) -> &TasksState {
        &self.0
    }
}

impl Deref for TasksState {
    type Target = Engines;

    fn deref(&self) -> &Engines {
        &self.engines
    }
}
