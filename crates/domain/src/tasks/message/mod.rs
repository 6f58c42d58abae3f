//! The way of a message:
//!
//! 1. [`admit`] it within the caller's limits.
//! 2. Find its [`earlier_copy`], if it is a retry. That is looked for only once admission or the insert refuses it,
//!    so a new message costs no read.
//! 3. [`store`] the task as working.
//! 4. [`run`] the engine.
//! 5. [`finish`]: store the ending, and then announce it.
//!
//! [`mod@start`] orders the last three, which depends on the engine.

mod admit;
mod adopt;
mod earlier_copy;
mod finish;
mod input;
mod observe;
mod run;
mod start;
mod store;
mod turn;

use std::sync::Arc;

use a2a::Message;
pub(super) use adopt::adopt;
pub(super) use turn::Sender;
use uuid::Uuid;

use self::{start::start, turn::Beginning};
use super::{Follower, TaskError, TaskRecord, Tasks, files::TaskFiles, live::LiveTask, read};
use crate::{Claim, Result, base::retry, engines::RequestExtras, publishing::access::Caller};

/// Starts the caller's turn, or joins the one that the same message started. Returns once the task is stored.
pub async fn send(
    app: &Tasks,
    caller: impl Into<Caller>,
    claim: &Claim,
    message: Message,
    extras: RequestExtras,
) -> Result<Follower, TaskError> {
    send_as(&Sender::new(app, caller.into(), claim.clone(), extras).await?, message).await
}

pub(super) async fn send_as(sender: &Sender<'_>, message: Message) -> Result<Follower, TaskError> {
    open_or_reply(sender, message).await.inspect_err(|refusal| observe::refusal(&sender.span, refusal))
}

async fn open_or_reply(sender: &Sender<'_>, mut message: Message) -> Result<Follower, TaskError> {
    sender.app.require_accepting()?;
    admit::content(sender, &message)?;
    let (thread, mut files) = (message.context_id.take(), TaskFiles::default());
    files.take_from(&mut message.parts);
    match message.task_id.take() {
        None => open_task(sender, thread, message, files).await,
        Some(task) => Box::pin(reply_to_task(sender, &task, thread, message, files)).await,
    }
}

async fn open_task(
    sender: &Sender<'_>,
    thread: Option<String>,
    message: Message,
    files: TaskFiles,
) -> Result<Follower, TaskError> {
    let retry_key = earlier_copy::retry_key(&sender.conversation, thread.as_deref(), &message)?;
    let beginning = Beginning::NewTask { retry_key, is_new_thread: thread.is_none() };
    let thread = thread.unwrap_or_else(|| Uuid::now_v7().to_string());
    let mut record = TaskRecord::opening(sender.conversation.id, thread, message, files);
    for _ in 0..retry::MOST_ATTEMPTS {
        let live = Arc::new(LiveTask::new(record, sender.claim.clone()));
        let started = match admit::turn(sender, beginning).await {
            Ok(admission) => start(sender.turn(live.clone(), beginning), Some(admission), sender.tools()).await,
            Err(refusal) => Err(refusal),
        };
        match started {
            Ok(true) => return Ok(Follower::from_start(live, None)),
            Ok(false) => {}
            Err(refusal) => return Box::pin(earlier_copy::follow_despite(sender, refusal, retry_key)).await,
        }
        if let Some(follower) = Box::pin(earlier_copy::follow(sender, retry_key)).await? {
            return Ok(follower);
        }
        // The earlier copy was too old, or has failed meanwhile.
        let TaskRecord { conversation, context_id, mut history, files, .. } = live.progress().record.clone();
        record = TaskRecord::opening(conversation, context_id, history.swap_remove(0), files);
    }
    Err(retry::contended().into())
}

async fn reply_to_task(
    sender: &Sender<'_>,
    task: &str,
    thread: Option<String>,
    message: Message,
    files: TaskFiles,
) -> Result<Follower, TaskError> {
    for attempt in 0..retry::MOST_ATTEMPTS {
        admit::read(sender)?;
        let record = read::stored(sender.app, &sender.claim, &sender.conversation, task).await?;
        if thread.as_ref().is_some_and(|thread| *thread != record.context_id) {
            return Err(TaskError::Invalid("params.message.contextId is not the context of the task in taskId."));
        }
        if earlier_copy::is_reply_in(&record, &message) {
            earlier_copy::keep_push(sender, record.id).await?;
            return super::follow(sender.app, &sender.claim, &sender.conversation, record).await;
        }
        admit::reply_to(&record, &message)?;
        let mut record = read::with_files(sender.app, &sender.claim, &sender.conversation, record).await?;
        let beginning = Beginning::Reply { waiting_since: record.updated_at };
        let admission = match admit::turn(sender, beginning).await {
            // An earlier copy may have used up the limit, and not be stored yet.
            Err(TaskError::Limited { .. }) if attempt == 0 => {
                earlier_copy::wait_until_stored(sender).await;
                continue;
            }
            admitted => admitted?,
        };
        record.resume(message.clone());
        record.files.extend(&files);
        let live = Arc::new(LiveTask::new(record, sender.claim.clone()));
        let follower = Follower::from_now(live.clone(), None);
        if start(sender.turn(live, beginning), Some(admission), sender.tools()).await? {
            return Ok(follower);
        }
    }
    Err(retry::contended().into())
}
