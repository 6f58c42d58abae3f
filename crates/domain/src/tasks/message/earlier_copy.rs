//! A retried message follows the task of its earlier copy, and starts nothing.

use std::time::Duration;

use a2a::Message;
use sha2::{Digest, Sha256};
use types::{TaskId, Timestamp, tasks::TaskState};

use super::{admit, turn::Sender};
use crate::{
    Error, Result,
    tasks::{
        self, ConversationKey, Follower, TaskError, TaskRecord,
        record::RetryKey,
        storage::{
            loader::Wanted,
            writer::{Write, WriteKind},
        },
    },
};

/// From the end of the turn, since a turn can take days.
const RETRY_WINDOW: Duration = Duration::from_secs(600);

pub(super) fn retry_key(conversation: &ConversationKey, thread: Option<&str>, message: &Message) -> Result<RetryKey> {
    let content = serde_json::to_vec(&(&message.message_id, thread, &message.parts)).map_err(Error::internal)?;
    let digest = Sha256::new().chain_update(conversation.id.0).chain_update(content).finalize();
    Ok(std::array::from_fn(|index| digest[index]))
}

/// None if no task holds the key. One that is too old gives its key up.
pub(super) async fn follow(sender: &Sender<'_>, retry_key: RetryKey) -> Result<Option<Follower>, TaskError> {
    let app = sender.app;
    let row = app.loader.row(Wanted::RetryKey(retry_key), async |bytes| sender.claim.add(bytes).await).await?;
    let Some(row) = row else { return Ok(None) };
    if row.state != TaskState::Working && Timestamp::now().since(row.updated_at) > RETRY_WINDOW {
        app.writer.ask(Write::free(WriteKind::ReleaseRetryKey, row, sender.conversation)).await?;
        return Ok(None);
    }
    keep_push(sender, row.id).await?;
    tasks::follow(app, &sender.claim, &sender.conversation, row.try_into()?).await.map(Some)
}

/// A retry's push config holds too, although its message starts nothing.
pub(super) async fn keep_push(sender: &Sender<'_>, task: TaskId) -> Result<(), TaskError> {
    let Some(push) = &sender.extras.push else { return Ok(()) };
    Box::pin(tasks::push::save(sender.app, &sender.conversation, task, push)).await
}

/// The limits on starting a turn do not hold a retry back. Any other message gets `refusal`.
pub(super) async fn follow_despite(
    sender: &Sender<'_>,
    refusal: TaskError,
    retry_key: RetryKey,
) -> Result<Follower, TaskError> {
    if !matches!(refusal, TaskError::Limited { .. }) || admit::read(sender).is_err() {
        return Err(refusal);
    }
    wait_until_stored(sender).await;
    follow(sender, retry_key).await?.ok_or(refusal)
}

/// Two copies can arrive together. The second finds the first only once that is stored.
pub(super) async fn wait_until_stored(sender: &Sender<'_>) {
    sender.app.meters.of(sender.caller.id()).wait_until_stored().await;
}

/// Whether the task has taken this reply before. After a failure or a cancellation it counts as new.
pub(super) fn is_reply_in(task: &TaskRecord, reply: &Message) -> bool {
    let is_copy = |earlier: &Message| earlier.message_id == reply.message_id && earlier.parts == reply.parts;
    !matches!(task.state, TaskState::Failed | TaskState::Canceled) && task.history[1..].iter().any(is_copy)
}
