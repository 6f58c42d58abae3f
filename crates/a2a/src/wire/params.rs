//! The parameters of each method. Either revision's member names are read, in camelCase or snake_case.

use raw_json::Json;
use serde::Deserialize;

use super::{
    error::RpcError,
    fields::{HOLDS_NUL, check_id, invalid, read},
    limits::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, MAX_PARTS, MAX_REFERENCES},
    model::{Content, Message, Role, TaskState},
    push::PushConfig,
    read::{Count, non_empty, parse_time},
};

#[derive(Debug, Clone, PartialEq)]
pub struct SendParams {
    /// From the user, with at least one part.
    pub message: Message,
    /// The request's own, beside the message's.
    pub metadata: Option<Json>,
    /// Empty for a caller that accepts anything.
    pub accepted_output_modes: Vec<String>,
    pub blocking: bool,
    pub history_length: Option<u32>,
    /// A fault in it counts only at an agent that sends push notifications.
    pub push: Option<Box<Result<PushConfig, RpcError>>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListParams {
    pub context_id: Option<String>,
    pub state: Option<TaskState>,
    /// From 1 to [`MAX_PAGE_SIZE`].
    pub page_size: u32,
    pub page_token: Option<String>,
    pub history_length: Option<u32>,
    /// Only tasks whose status is from this time or later.
    pub updated_after_ms: Option<i64>,
    pub include_artifacts: bool,
}

#[derive(Deserialize)]
struct SendFields {
    message: Option<Message>,
    configuration: Option<Configuration>,
    #[serde(default, deserialize_with = "super::read::metadata")]
    metadata: Option<Json>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", expecting = "a configuration object")]
struct Configuration {
    blocking: Option<bool>,
    #[serde(alias = "return_immediately")]
    return_immediately: Option<bool>,
    #[serde(alias = "history_length")]
    history_length: Option<Count>,
    #[serde(alias = "accepted_output_modes")]
    accepted_output_modes: Option<Vec<String>>,
    #[serde(alias = "push_notification_config")]
    push_notification_config: Option<PushConfig>,
    #[serde(alias = "task_push_notification_config")]
    task_push_notification_config: Option<PushConfig>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TaskFields {
    id: Option<String>,
    #[serde(alias = "task_id")]
    task_id: Option<String>,
    #[serde(alias = "history_length")]
    history_length: Option<Count>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListFields {
    #[serde(default, alias = "context_id", deserialize_with = "non_empty")]
    context_id: Option<String>,
    status: Option<TaskState>,
    #[serde(alias = "page_size")]
    page_size: Option<Count>,
    #[serde(default, alias = "page_token", deserialize_with = "non_empty")]
    page_token: Option<String>,
    #[serde(alias = "history_length")]
    history_length: Option<Count>,
    #[serde(default, alias = "status_timestamp_after", deserialize_with = "non_empty")]
    status_timestamp_after: Option<String>,
    #[serde(alias = "include_artifacts")]
    include_artifacts: Option<bool>,
}

pub(super) fn send(json: &str) -> Result<SendParams, RpcError> {
    let fields: SendFields = read(json)?;
    let message = fields.message.ok_or_else(|| invalid("message", "is required"))?;
    let configuration = fields.configuration.unwrap_or_default();
    check_message(&message)?;
    let push = match (configuration.task_push_notification_config, configuration.push_notification_config) {
        (Some(config), _) => Some(config.checked("configuration.taskPushNotificationConfig.")),
        (None, config) => config.map(|config| config.checked("configuration.pushNotificationConfig.")),
    };
    Ok(SendParams {
        message,
        metadata: fields.metadata,
        accepted_output_modes: configuration.accepted_output_modes.unwrap_or_default(),
        blocking: configuration.return_immediately != Some(true) && configuration.blocking != Some(false),
        history_length: configuration.history_length.map(|count| count.0),
        push: push.map(Box::new),
    })
}

/// The task's id and the history length.
pub(super) fn task(json: &str) -> Result<(String, Option<u32>), RpcError> {
    let fields: TaskFields = read(json)?;
    let id = fields.id.or(fields.task_id).filter(|id| !id.is_empty()).ok_or_else(|| invalid("id", "is required"))?;
    check_id("id", Some(&id))?;
    Ok((id, fields.history_length.map(|count| count.0)))
}

pub(super) fn list(json: &str) -> Result<ListParams, RpcError> {
    let fields: ListFields = read(json)?;
    check_id("contextId", fields.context_id.as_deref())?;
    check_id("pageToken", fields.page_token.as_deref())?;
    let page_size = fields.page_size.map_or(DEFAULT_PAGE_SIZE, |count| count.0);
    if !(1..=MAX_PAGE_SIZE).contains(&page_size) {
        return Err(invalid("pageSize", &format!("must be from 1 to {MAX_PAGE_SIZE}")));
    }
    let updated_after_ms = fields.status_timestamp_after.map(|time| {
        parse_time(&time).ok_or_else(|| invalid("statusTimestampAfter", "must be a time like 2027-01-31T09:30:00Z"))
    });
    Ok(ListParams {
        context_id: fields.context_id,
        state: fields.status.filter(|state| *state != TaskState::Unknown),
        page_size,
        page_token: fields.page_token,
        history_length: fields.history_length.map(|count| count.0),
        updated_after_ms: updated_after_ms.transpose()?,
        include_artifacts: fields.include_artifacts.unwrap_or(false),
    })
}

fn check_message(message: &Message) -> Result<(), RpcError> {
    if message.message_id.is_empty() {
        return Err(invalid("message.messageId", "is required: give each message a fresh id"));
    }
    check_id("message.messageId", Some(&message.message_id))?;
    check_id("message.contextId", message.context_id.as_deref())?;
    check_id("message.taskId", message.task_id.as_deref())?;
    if message.role != Role::User {
        return Err(invalid("message.role", "must be ROLE_USER (user in 0.3)"));
    }
    if !(1..=MAX_PARTS).contains(&message.parts.len()) {
        return Err(invalid("message.parts", &format!("must hold from 1 to {MAX_PARTS} parts")));
    }
    if message.reference_task_ids.len() > MAX_REFERENCES {
        return Err(invalid("message.referenceTaskIds", &format!("must hold at most {MAX_REFERENCES} ids")));
    }
    for (index, part) in message.parts.iter().enumerate() {
        match &part.content {
            Content::Text(text) if text.contains('\0') => {
                return Err(invalid(&format!("message.parts[{index}].text"), HOLDS_NUL));
            }
            Content::Url(url) if !url.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) => {
                return Err(invalid(&format!("message.parts[{index}]"), "must give its file's address in full"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}
