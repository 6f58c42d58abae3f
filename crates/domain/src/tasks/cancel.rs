use std::time::Duration;

use a2a::Task;
use types::{Timestamp, tasks::TaskState};

use super::{
    ConversationKey, TaskError, TaskRecord,
    live::{Progress, StopReason},
    read,
    storage::{
        file_rows,
        writer::{Write, WriteKind},
    },
};
use crate::{
    Claim, Result,
    engines::AgentRuntime,
    publishing::{access::Partner, cache},
    tasks::Tasks,
};

/// How long the reply to a cancellation waits for the turn's last text. The cancellation holds either way.
const WIND_DOWN: Duration = Duration::from_secs(2);

pub async fn cancel(app: &Tasks, partner: &Partner, claim: &Claim, id: &str) -> Result<Task, TaskError> {
    let conversation = ConversationKey::of(partner);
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
        read::admit(app, partner)?;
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
    stored: TaskRecord,
    by: &str,
) -> Result<TaskRecord, TaskError> {
    let was = stored.state;
    let (state, cause) = (TaskState::Canceled, Some(format!("Cancelled by {by}.")));
    let canceled = TaskRecord { state, updated_at: Timestamp::now(), status_message: None, cause, ..stored };
    let write = Write::free(WriteKind::Cancel, canceled.row(None, None)?, conversation);
    if was.has_ended() || !app.writer.ask(write).await? {
        return Err(TaskError::NotCancelable);
    }
    if let Some(live) = app.running_here(canceled.id) {
        live.stop(StopReason::Canceled);
        drop(tokio::time::timeout(WIND_DOWN, live.until(Progress::is_over)).await);
        let record = live.progress().record.clone();
        return Ok(if record.state == TaskState::Canceled { record } else { canceled });
    }
    if let (TaskState::InputRequired, Some(state)) = (was, canceled.engine_state.clone()) {
        app.turns.spawn(abandon(app.clone(), conversation, state));
    }
    Ok(canceled)
}

/// Tells the engine that a task without a turn has been given up. For a running task, its turn does that.
pub(super) async fn abandon(app: Tasks, conversation: ConversationKey, state: String) -> Result<()> {
    if let Some(snapshot) = cache::agent(&app, conversation.agent).await? {
        AgentRuntime::of(&app, &snapshot).await?.engine.abandon(&state).await;
    }
    Ok(())
}
