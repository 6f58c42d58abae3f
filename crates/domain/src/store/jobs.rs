//! Work that runs in the background.

use std::time::Duration;

use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, sea_query::OnConflict};
use tokio::task::JoinHandle;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use types::Timestamp;

use super::{db::Db, rows::job};
use crate::{Result, base::rate::CLOCK_SKEW};

pub(crate) struct Jobs {
    db: Db,
    tracker: TaskTracker,
    pub stopping: CancellationToken,
}

impl Jobs {
    pub(super) fn new(db: &Db) -> Self {
        Self { db: db.clone(), tracker: TaskTracker::new(), stopping: CancellationToken::new() }
    }

    /// Runs `work` once. It goes on if the handle is dropped, and a stop waits for it.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.tracker.spawn(work)
    }

    /// Runs `work` with `state` on this replica, `pause` after its last run ended.
    pub fn every<State: Clone + Send + 'static, Work: Future<Output = Result<()>> + Send>(
        &self,
        name: &'static str,
        pause: Duration,
        state: &State,
        work: impl Fn(State) -> Work + Send + 'static,
    ) {
        let (state, stopping) = (state.clone(), self.stopping.clone());
        self.spawn(async move {
            while stopping.run_until_cancelled(tokio::time::sleep(pause)).await.is_some() {
                if let Err(error) = work(state.clone()).await {
                    tracing::warn!(job = name, %error, "a background job failed and will run again");
                }
            }
        });
    }

    /// Runs `work` with `state` once per `period`, on whichever replica finds it due.
    pub fn once_every<State: Clone + Send + 'static, Work: Future<Output = Result<()>> + Send + 'static>(
        &self,
        name: &'static str,
        period: Duration,
        state: &State,
        work: fn(State) -> Work,
    ) {
        let pause = period.min(Duration::from_secs(5));
        self.every(name, pause, &(self.db.clone(), state.clone()), move |(db, state)| async move {
            if claim(&db, name, period).await? { work(state).await } else { Ok(()) }
        });
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

/// Whether the job was due. If so, it is next due after `period`.
async fn claim(db: &Db, name: &str, period: Duration) -> Result<bool> {
    let now = Timestamp::now();
    let if_due = OnConflict::column(job::Column::Name)
        .update_column(job::Column::DueAt)
        // A time that is too far ahead was set by a clock that was.
        .action_and_where(job::Column::DueAt.not_between(Timestamp(now.0 + 1), now + period + CLOCK_SKEW))
        .to_owned();
    let next = job::ActiveModel { name: Set(name.into()), due_at: Set(now + period) };
    Ok(job::Entity::insert(next).on_conflict(if_due).exec_without_returning(&db.write).await? > 0)
}
