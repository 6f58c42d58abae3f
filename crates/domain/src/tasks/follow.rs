//! Following a task as it grows, on whichever replica it runs.

use std::{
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
use crate::{Error, Result, publishing::access::Partner};

const POLL_EVERY: Duration = Duration::from_millis(200);

pub async fn subscribe(app: &Tasks, partner: &Partner, id: &str) -> Result<Follower, TaskError> {
    read::admit(app, partner)?;
    let conversation = ConversationKey::of(partner);
    let record = read::stored(app, &conversation, id).await?;
    if record.state.has_ended() {
        return Err(TaskError::WrongState("The task has already ended. Read it with GetTask (tasks/get in 0.3)."));
    }
    let permit = app.subscribers.permit(record.id)?;
    Ok(Follower::from_now(live(app, &conversation, record).await?, Some(permit)))
}

/// Follows a stored task from its start: what it holds is replayed, and the rest comes as it is written.
pub(crate) async fn follow(
    app: &Tasks,
    conversation: &ConversationKey,
    stored: TaskRecord,
) -> Result<Follower, TaskError> {
    let permit = (stored.state == TaskState::Working).then(|| app.subscribers.permit(stored.id)).transpose()?;
    // A turn that answers a reply, or was adopted, can replay only its own part of the answer.
    let is_resumed = stored.history.len() > 1 && stored.state == TaskState::Working;
    let live = live(app, conversation, stored).await?;
    let is_resumed = is_resumed || live.progress().has_earlier_artifacts;
    Ok(if is_resumed { Follower::from_now(live, permit) } else { Follower::from_start(live, permit) })
}

async fn live(app: &Tasks, conversation: &ConversationKey, stored: TaskRecord) -> Result<Arc<LiveTask>> {
    if let Some(live) = read::running_here(app, &stored) {
        return Ok(live);
    }
    let (wanted, is_working) = (Wanted::Id(stored.conversation, stored.id), stored.state == TaskState::Working);
    let live = Arc::new(LiveTask::replaying(read::with_files(app, conversation, stored).await?));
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
        match checkpoint(&app, agent, task.clone(), &live).await {
            Ok(stored) => live.catch_up(stored),
            Err(error) => live.update(|progress| progress.error = Some(error)),
        }
        if live.progress().is_over() {
            return;
        }
    }
}

async fn checkpoint(app: &Tasks, agent: AgentId, task: Wanted, live: &LiveTask) -> Result<TaskRecord> {
    let mut stored = app.loader.ask(task).await?.ok_or_else(|| Error::not_found("task"))?.try_into()?;
    let known = live.progress().record.files.clone();
    file_rows::load(app, agent, &mut stored, &known).await?;
    Ok(stored)
}
