use std::time::Duration;

use a2a::Task;
use types::{Timestamp, tasks::TaskState};

use super::{
    ConversationKey, TaskError, TaskRecord,
    live::{Progress, StopReason},
    read,
    storage::{
        file_rows,
        loader::Wanted,
        writer::{Write, WriteKind},
    },
};
use crate::{
    Claim, Error, Result,
    base::retry,
    engines,
    publishing::access::{Caller, Partner},
    tasks::Tasks,
};

/// How long the reply to a cancellation waits for the turn's last text. The cancellation holds either way.
const WIND_DOWN: Duration = Duration::from_secs(2);

pub async fn cancel(app: &Tasks, partner: &Partner, claim: &Claim, id: &str) -> Result<Task, TaskError> {
    let caller = Caller::from(partner);
    let conversation = ConversationKey::of(&caller);
    let canceled = async {
        // The partner's running tasks may be what fills its share.
        let make_room = async |bytes| {
            claim.add_when_free(bytes).await;
            Ok(())
        };
        let stored = app.loader.row(read::wanted(&conversation, id)?, make_room).await?.ok_or(TaskError::NotFound)?;
        cancel_in(app, conversation, stored.try_into()?, "the caller").await
    };
    let canceled = canceled.await;
    // Polling must never keep a partner from stopping a task, so only a miss draws on its reads.
    if canceled.is_err() {
        read::admit(app, &caller)?;
    }
    let mut canceled = canceled?;
    // The cancellation holds, so a reply for whose files there is no room comes without them.
    let known = canceled.files.clone();
    if claim.add(known.bytes_in_memory()).await.is_err()
        || file_rows::load(app, claim, conversation.agent, &mut canceled, &known).await.is_err()
    {
        (canceled.history, canceled.artifacts) = Default::default();
    }
    Ok(canceled.task())
}

/// Cancels a task of `conversation`. The stored state decides; a turn on another replica notices it there.
pub(crate) async fn cancel_in(
    app: &Tasks,
    conversation: ConversationKey,
    mut stored: TaskRecord,
    by: &str,
) -> Result<TaskRecord, TaskError> {
    for _ in 0..retry::MOST_ATTEMPTS {
        if stored.state.has_ended() {
            return Err(TaskError::NotCancelable);
        }
        let waiting_since = (stored.state == TaskState::InputRequired).then_some(stored.updated_at);
        let (state, cause) = (TaskState::Canceled, Some(format!("Cancelled by {by}.")));
        let canceled = TaskRecord { state, updated_at: Timestamp::now(), status_message: None, cause, ..stored };
        if store(app, conversation, &canceled, waiting_since).await? {
            return Ok(if waiting_since.is_some() { canceled } else { stop_turn(app, canceled).await });
        }
        let moved = app.loader.row(Wanted::Id(conversation.id, canceled.id), async |_| Ok(())).await?;
        stored = moved.ok_or(TaskError::NotCancelable)?.try_into()?;
    }
    Err(retry::contended().into())
}

/// False if the task has moved since it was read. It matters whether it has a turn: a turn tells the counterparty
/// itself, and for a waiting task that is done here, also if the caller hangs up meanwhile.
async fn store(
    app: &Tasks,
    conversation: ConversationKey,
    canceled: &TaskRecord,
    waiting_since: Option<Timestamp>,
) -> Result<bool> {
    let write = Write::free(WriteKind::Cancel { waiting_since }, canceled.row(None, None)?, conversation);
    let state = canceled.engine_state.clone().filter(|_| waiting_since.is_some());
    let (tasks, stored) = (app.clone(), app.writer.ask(write));
    let storing = app.turns.spawn(async move {
        let won = stored.await?;
        if let (true, Some(state)) = (won, state) {
            tasks.turns.spawn(abandon(tasks.clone(), conversation, state));
        }
        Ok(won)
    });
    storing.await.map_err(Error::internal)?
}

/// Returns the task with the turn's last text, if the turn runs here.
async fn stop_turn(app: &Tasks, canceled: TaskRecord) -> TaskRecord {
    let Some(live) = app.running_here(canceled.id) else { return canceled };
    live.stop(StopReason::Canceled);
    drop(tokio::time::timeout(WIND_DOWN, live.until(Progress::is_over)).await);
    let record = live.progress().record.clone();
    if record.state == TaskState::Canceled { record } else { canceled }
}

/// Tells the counterparty that a task without a turn has been given up.
pub(super) async fn abandon(app: Tasks, conversation: ConversationKey, state: String) {
    engines::abandon(&app, conversation.team, &state).await;
}
