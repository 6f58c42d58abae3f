//! A partner's message that comes as text, with at most a thread beside it: over MCP, or from the partner's page.

use a2a::{
    Json, Message, Part, Role, modes,
    wire::limits::{MAX_ID_BYTES, check_shape},
};
use a2a_client::marks;
use uuid::Uuid;

use super::{ConversationKey, Follower, TaskError, Tasks, message, read, storage::threads};
use crate::{
    Claim,
    engines::RequestExtras,
    publishing::access::{Caller, Partner},
};

/// If the thread's last task waits for input, the text is its reply.
///
/// A JSON object is sent as data, where the card takes that. It is the result of the agent's first open call, if the
/// question has one, since such a caller has no other way to give a result.
pub async fn ask(
    app: &Tasks,
    partner: &Partner,
    claim: &Claim,
    text: &str,
    thread: Option<String>,
    extras: RequestExtras,
) -> Result<Follower, TaskError> {
    if text.trim().is_empty() {
        return Err(TaskError::Invalid("The message is empty."));
    }
    let waiting = match &thread {
        Some(thread) => waiting_task(app, &partner.into(), thread).await?,
        None => None,
    };
    let object = serde_json::from_str::<Json>(text)
        .ok()
        .filter(|json| json.view().is_object() && check_shape(json.as_str().as_bytes(), usize::MAX).is_ok());
    let result = match (&object, &waiting) {
        (Some(object), Some(task)) => {
            let task = read::stored(app, claim, &ConversationKey::of(&partner.into()), task).await?;
            task.status_message
                .iter()
                .flat_map(|question| &question.parts)
                .find_map(|call| marks::result_of(call, object.view()))
        }
        _ => None,
    };
    let data = || object.filter(|_| modes::admit(&partner.snapshot.input_modes, modes::JSON)).map(Part::data);
    let parts = vec![result.or_else(data).unwrap_or_else(|| Part::text(text))];
    let message =
        Message { context_id: thread, task_id: waiting, ..Message::new(Uuid::now_v7().to_string(), Role::User, parts) };
    message::send(app, partner, claim, message, extras).await
}

async fn waiting_task(app: &Tasks, caller: &Caller, thread: &str) -> Result<Option<String>, TaskError> {
    if thread.is_empty() || thread.len() > MAX_ID_BYTES || thread.contains(char::is_control) {
        return Err(TaskError::Invalid("The thread must be one line of at most 256 bytes."));
    }
    read::admit(app, caller)?;
    Ok(threads::waiting_task(&app.db, ConversationKey::of(caller).id, thread).await?.map(|id| id.to_string()))
}
