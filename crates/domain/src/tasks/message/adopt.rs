//! Taking up the turn of a replica that has gone.

use std::sync::Arc;

use types::{ReplicaId, tasks::TaskState};

use super::{
    observe,
    start::start,
    turn::{Beginning, Turn},
};
use crate::{
    Error, ErrorKind, Result,
    engines::{AgentRuntime, RequestExtras},
    publishing::{
        access::{Caller, DoorRefusal},
        cache,
    },
    tasks::{
        ConversationKey, TaskRecord, Tasks,
        live::{LiveTask, StopReason},
        read,
    },
};

/// False if the turn cannot go on without the replica that began it.
pub(crate) async fn adopt(
    app: &Tasks,
    conversation: ConversationKey,
    orphan: &TaskRecord,
    from: ReplicaId,
) -> Result<bool> {
    let Some(snapshot) = cache::agent(app, conversation.agent).await? else { return Ok(false) };
    let runtime = AgentRuntime::of(app, &snapshot).await?;
    if orphan.state != TaskState::Working || !runtime.engine.outlives_us() {
        return Ok(false);
    }
    let claim = app.in_flight.open(conversation.caller, conversation.team);
    let record = read::with_files(app, &claim, &conversation, orphan.clone()).await;
    // Without room it waits for a later round of recovery, as it does for the database.
    let record =
        record.map_err(|error| if error.kind == ErrorKind::Throttled { Error::unavailable() } else { error })?;
    let live = Arc::new(LiveTask::new(record, claim));
    let who = (conversation.kind, conversation.caller);
    let caller = match Caller::of_running_task(app, who, &snapshot, &orphan.context_id).await {
        Ok(still) => Some(still),
        Err(DoorRefusal::Key | DoorRefusal::Agent) => {
            live.stop(StopReason::AccessLost);
            None
        }
        Err(DoorRefusal::Failed(error)) => return Err(error),
    };
    let admission = caller.as_ref().map(|caller| app.meters.of(caller.id()).readmit());
    let (engine, beginning, extras) = (runtime.engine.clone(), Beginning::Adopted { from }, RequestExtras::default());
    let span = caller.as_ref().map(|caller| observe::message_span(caller, &extras.headers)).unwrap_or_default();
    let turn = Turn { app: app.clone(), conversation, caller, engine, live, beginning, extras, span };
    // If the write loses, another replica has adopted the task or a caller has cancelled it.
    start(turn, admission, runtime.tools_for_partner()).await?;
    Ok(true)
}
