//! A model's turn draws on its caller's tokens one call at a time.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use tokio::sync::oneshot;
use types::Timestamp;

use super::{
    ConversationKey, Tasks,
    limits::too_few_tokens,
    live::LiveTask,
    storage::{
        Charge,
        reservations::{Grant, Wanted},
        writer::{Write, WriteKind},
    },
};
use crate::{
    Error, Result,
    base::retry,
    engines::{Budget, CallSize, Failure},
    publishing::access::Limits,
    store::rows::{reservation, task},
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
const OUTAGE_PATIENCE: Duration = Duration::from_secs(60);
/// Longer than a model's turn can take.
pub(super) const ABANDONED_AFTER: Duration = Duration::from_secs(15 * 60);

pub(super) struct TurnBudget {
    pub app: Tasks,
    pub conversation: ConversationKey,
    pub live: Arc<LiveTask>,
    pub limits: Limits,
    pub opening: Opening,
}

/// Set while the task has yet to be stored.
pub(super) type Opening = Option<oneshot::Sender<FirstCall>>;

/// The write that opens a task also reserves this call's tokens, which saves a commit.
pub(super) struct FirstCall {
    pub wanted: Wanted,
    pub grant: oneshot::Sender<Grant>,
}

#[async_trait]
impl Budget for TurnBudget {
    async fn reserve(&mut self, call: CallSize) -> Result<i64, Failure> {
        let (wanted, mut pause) = (Wanted { call, limit: self.limits.tokens }, SHORTEST_PAUSE);
        let unstored = |error: Error| Failure::passing(format!("The turn's tokens could not be reserved. {error}"));
        loop {
            let grant = match self.ask_with_opening(wanted).await {
                None => retry::while_unavailable(OUTAGE_PATIENCE, |_| self.ask(wanted)).await.map_err(unstored)?,
                grant => grant,
            };
            match grant {
                Some(Grant::Cap(cap)) => return Ok(cap),
                Some(Grant::Wait) => tokio::time::sleep(pause).await,
                Some(Grant::Short(left)) => {
                    let limit = too_few_tokens(left, &self.limits, call.least());
                    return Err(Failure::told(format!("{limit}.")));
                }
                None => return Err(Failure::passing("The task was erased, or another server has ended it.")),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

impl TurnBudget {
    async fn ask_with_opening(&mut self, wanted: Wanted) -> Option<Grant> {
        let (grant, granted) = oneshot::channel();
        self.opening.take()?.send(FirstCall { wanted, grant }).ok()?;
        granted.await.ok()
    }

    /// None if the task is no longer this replica's.
    async fn ask(&self, wanted: Wanted) -> Result<Option<Grant>> {
        let (mut row, spent) = {
            let progress = self.live.progress();
            (progress.record.row(None, Some(self.app.replica))?, progress.spent)
        };
        row.input_tokens += spent.input_tokens;
        row.output_tokens += spent.output_tokens;
        row.cost += spent.cost;
        row.estimated |= spent.estimated;
        let charge = Charge { spent, has_reservation: true, ..Charge::default() };
        let write =
            Write { charge, next_call: Some(wanted), ..Write::free(WriteKind::Reserve, row, self.conversation) };
        Ok(self.app.writer.ask_with(&self.app, write, &[]).await?.grant)
    }
}

/// Recovery frees a reservation with its task. This is for one whose task was erased while its replica was away.
pub(super) async fn drop_abandoned(app: Tasks) -> Result<()> {
    let running = task::Entity::find().filter(task::Column::ReplicaId.is_not_null());
    reservation::Entity::delete_many()
        .filter(reservation::Column::MadeAt.lt(Timestamp::now() - ABANDONED_AFTER))
        .filter(
            reservation::Column::TaskId.not_in_subquery(running.select_only().column(task::Column::Id).into_query()),
        )
        .exec(&app.db.write)
        .await?;
    Ok(())
}
