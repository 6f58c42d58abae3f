//! Following a task as it grows, on whichever replica it runs.

use std::{
    pin::pin,
    sync::{Arc, Weak},
    time::Duration,
};

use types::{AgentId, tasks::TaskState};

use super::{
    ConversationKey, Follower, TaskError, TaskRecord, Tasks,
    live::LiveTask,
    read,
    storage::{file_rows, loader::Wanted},
};
use crate::{
    Claim, Error, Result,
    engines::Output,
    publishing::access::{Caller, Partner},
};

const POLL_EVERY: Duration = Duration::from_millis(200);

pub async fn subscribe(app: &Tasks, partner: &Partner, claim: &Claim, id: &str) -> Result<Follower, TaskError> {
    let caller = Caller::from(partner);
    read::admit(app, &caller)?;
    let conversation = ConversationKey::of(&caller);
    let record = read::stored(app, claim, &conversation, id).await?;
    if record.state.has_ended() {
        return Err(TaskError::WrongState("The task has already ended. Read it with GetTask (tasks/get in 0.3)."));
    }
    let permit = app.subscribers.permit(record.id)?;
    Ok(Follower::from_now(live(app, claim, &conversation, record).await?, Some(permit)))
}

/// Follows a stored task from its start: what it holds is replayed, and the rest comes as it is written.
pub(crate) async fn follow(
    app: &Tasks,
    claim: &Claim,
    conversation: &ConversationKey,
    stored: TaskRecord,
) -> Result<Follower, TaskError> {
    let permit = (stored.state == TaskState::Working).then(|| app.subscribers.permit(stored.id)).transpose()?;
    // A turn that answers a reply, or was adopted, can replay only its own part of the answer.
    let is_resumed = stored.history.len() > 1 && stored.state == TaskState::Working;
    let live = live(app, claim, conversation, stored).await?;
    let is_resumed = is_resumed || live.progress().has_earlier_artifacts;
    Ok(if is_resumed { Follower::from_now(live, permit) } else { Follower::from_start(live, permit) })
}

async fn live(app: &Tasks, claim: &Claim, conversation: &ConversationKey, stored: TaskRecord) -> Result<Arc<LiveTask>> {
    if let Some(live) = read::running_here(app, &stored) {
        // For the copy of the answer so far with which a stream opens.
        let answer = live.progress().answer_text_bytes();
        claim.add(answer).await?;
        return Ok(live);
    }
    let (wanted, is_working) = (Wanted::Id(stored.conversation, stored.id), stored.state == TaskState::Working);
    let live = Arc::new(LiveTask::replaying(read::with_files(app, claim, conversation, stored).await?, claim.clone()));
    if is_working {
        tokio::spawn(poll_checkpoints(app.clone(), conversation.agent, wanted, Arc::downgrade(&live)));
    }
    Ok(live)
}

/// Feeds `live` from the checkpoints of another replica's turn, for as long as someone follows it.
async fn poll_checkpoints(app: Tasks, agent: AgentId, task: Wanted, live: Weak<LiveTask>) {
    loop {
        tokio::time::sleep(POLL_EVERY).await;
        let Some(live) = live.upgrade() else { return };
        if let Err(error) = live.claim().run_turn(pin!(catch_up(&app, agent, task.clone(), &live))).await {
            live.update(|progress| progress.error = Some(error));
        }
        if live.progress().is_over() {
            return;
        }
    }
}

async fn catch_up(app: &Tasks, agent: AgentId, task: Wanted, live: &LiveTask) -> Result<()> {
    let make_room = async |bytes| {
        live.memory().reading.resize(bytes).await;
        Ok(())
    };
    let mut stored = app.loader.row(task, make_room).await?.ok_or_else(|| Error::not_found("task"))?.try_into()?;
    let known = live.progress().record.files.clone();
    file_rows::load(app, live.claim(), agent, &mut stored, &known).await?;
    live.catch_up(stored);
    Ok(())
}
