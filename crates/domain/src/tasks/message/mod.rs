//! The way of a message:
//!
//! 1. [`admit`] it within the caller's limits.
//! 2. Find its [`earlier_copy`], if it is a retry. That is looked for only once admission or the insert refuses it,
//!    so a new message costs no read.
//! 3. [`store`] the task as working.
//! 4. [`run`] the engine.
//! 5. [`finish`]: store the ending, and then announce it.

mod admit;
mod adopt;
mod earlier_copy;
mod finish;
mod input;
mod observe;
mod run;
mod store;
mod turn;

use std::{pin::pin, sync::Arc};

use a2a::Message;
pub(super) use adopt::adopt;
use tokio::sync::oneshot;
pub(super) use turn::Sender;
use uuid::Uuid;

use self::turn::{Beginning, Turn};
use super::{Follower, TaskError, TaskRecord, Tasks, files::TaskFiles, live::LiveTask, read};
use crate::{
    Claim, Error, Result,
    base::retry,
    engines::{RequestExtras, Tools},
    publishing::access::Caller,
};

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
    let least_tokens = admit::least_tokens(sender, &message);
    let (thread, mut files) = (message.context_id.take(), TaskFiles::default());
    files.take_from(&mut message.parts);
    match message.task_id.take() {
        None => open_task(sender, thread, message, files, least_tokens).await,
        Some(task) => Box::pin(reply_to_task(sender, &task, thread, message, files)).await,
    }
}

async fn open_task(
    sender: &Sender<'_>,
    thread: Option<String>,
    message: Message,
    files: TaskFiles,
    least_tokens: i64,
) -> Result<Follower, TaskError> {
    let retry_key = earlier_copy::retry_key(&sender.conversation, thread.as_deref(), &message)?;
    let beginning = Beginning::NewTask { retry_key, is_new_thread: thread.is_none(), least_tokens };
    let thread = thread.unwrap_or_else(|| Uuid::now_v7().to_string());
    let mut record = TaskRecord::opening(sender.conversation.id, thread, message, files);
    for _ in 0..retry::MOST_ATTEMPTS {
        let admission = match admit::turn(sender, beginning).await {
            Ok(admission) => admission,
            Err(refusal) => return Box::pin(earlier_copy::follow_despite(sender, refusal, retry_key)).await,
        };
        let live = Arc::new(LiveTask::new(record, sender.claim.clone()));
        if start(sender.turn(live.clone(), admission, beginning), sender.tools()).await? {
            return Ok(Follower::from_start(live, None));
        }
        admit::read(sender)?;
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
        if start(sender.turn(live, admission, beginning), sender.tools()).await? {
            return Ok(follower);
        }
    }
    Err(retry::contended().into())
}

/// Returns once the task is stored, with its turn under way. False if another write came first.
async fn start(turn: Turn, tools: Tools) -> Result<bool> {
    if turn.is_answered_before_storing() {
        let result = run::pure(&turn, tools).await;
        if turn.is_capped() {
            // Spawned, so that a caller who hangs up keeps its place under the cap until the write is counted.
            let (turns, claim) = (turn.app.turns.clone(), turn.live.claim().clone());
            let storing = turns.spawn(async move { claim.run_turn(pin!(store::as_ended(turn, result))).await });
            return storing.await.map_err(Error::internal)?;
        }
        return store::as_ended(turn, result).await;
    }
    // Spawned before anything is stored, so that a caller who hangs up cannot leave a task without a turn.
    let (report, reported) = oneshot::channel();
    let (turns, claim) = (turn.app.turns.clone(), turn.live.claim().clone());
    turns.spawn(async move { claim.run_turn(pin!(take_turn(turn, tools, report))).await });
    reported.await.map_err(Error::internal)?
}

/// Reports whether the task was stored, and then answers it.
async fn take_turn(mut turn: Turn, tools: Tools, report: oneshot::Sender<Result<bool>>) {
    let stored = Box::pin(store::as_working(&mut turn)).await;
    let is_stored = stored == Ok(true);
    drop(report.send(stored));
    if is_stored {
        let result = run::until_stopped(&turn, tools).await;
        Box::pin(finish::finish(turn, result)).await;
    }
}
