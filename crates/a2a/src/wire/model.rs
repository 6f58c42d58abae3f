//! The protocol's nouns, free of any revision's spelling.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::read;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Revision {
    #[serde(rename = "0.3")]
    V03,
    #[serde(rename = "1.0")]
    V10,
}

impl Revision {
    /// Reads `0.3` or `1.0`, with or without a patch number.
    pub fn from_version(version: &str) -> Option<Self> {
        let mut numbers = version.trim().splitn(3, '.');
        match (numbers.next()?, numbers.next()?) {
            ("0", "3") => Some(Self::V03),
            ("1", "0") => Some(Self::V10),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::V03 => "0.3",
            Self::V10 => "1.0",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum TaskState {
    #[default]
    Unknown,
    Submitted,
    Working,
    Completed,
    Failed,
    Canceled,
    InputRequired,
    Rejected,
    AuthRequired,
}

impl TaskState {
    /// In the order of their numbers in 1.0's protobuf enum.
    pub const ALL: [Self; 9] = [
        Self::Unknown,
        Self::Submitted,
        Self::Working,
        Self::Completed,
        Self::Failed,
        Self::Canceled,
        Self::InputRequired,
        Self::Rejected,
        Self::AuthRequired,
    ];

    /// Whether the task has ended for good.
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Canceled | Self::Rejected)
    }

    /// Whether the task waits for its caller.
    pub fn is_interrupted(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    pub fn name(self, revision: Revision) -> &'static str {
        let (old, new) = match self {
            Self::Unknown => ("unknown", "TASK_STATE_UNSPECIFIED"),
            Self::Submitted => ("submitted", "TASK_STATE_SUBMITTED"),
            Self::Working => ("working", "TASK_STATE_WORKING"),
            Self::Completed => ("completed", "TASK_STATE_COMPLETED"),
            Self::Failed => ("failed", "TASK_STATE_FAILED"),
            Self::Canceled => ("canceled", "TASK_STATE_CANCELED"),
            Self::InputRequired => ("input-required", "TASK_STATE_INPUT_REQUIRED"),
            Self::Rejected => ("rejected", "TASK_STATE_REJECTED"),
            Self::AuthRequired => ("auth-required", "TASK_STATE_AUTH_REQUIRED"),
        };
        match revision {
            Revision::V03 => old,
            Revision::V10 => new,
        }
    }

    /// Reads a state in either revision's spelling.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            // Drafts of 1.0 doubled the L, and servers built on them still do.
            "TASK_STATE_CANCELLED" | "cancelled" => Some(Self::Canceled),
            // What the JavaScript SDK writes for a state that was left unset.
            "UNRECOGNIZED" => Some(Self::Unknown),
            _ => Self::ALL
                .into_iter()
                .find(|state| [Revision::V10, Revision::V03].iter().any(|&r| state.name(r) == name)),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Role {
    User,
    #[default]
    Agent,
}

impl Role {
    pub fn name(self, revision: Revision) -> &'static str {
        match (self, revision) {
            (Self::User, Revision::V03) => "user",
            (Self::Agent, Revision::V03) => "agent",
            (Self::User, Revision::V10) => "ROLE_USER",
            (Self::Agent, Revision::V10) => "ROLE_AGENT",
        }
    }
}

/// Serialises in 1.0's spelling and deserialises from either.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "read::PartFields")]
pub struct Part {
    pub content: Content,
    pub metadata: Option<Value>,
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: Content::Text(text.into()), metadata: None }
    }

    pub fn data(data: Value) -> Self {
        Self { content: Content::Data(data), metadata: None }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// The text and data parts as text, a line break between two. `write_data` says how JSON reads.
pub fn parts_to_text<'a>(parts: &'a [Part], write_data: impl Fn(&Value) -> String) -> Cow<'a, str> {
    let texts = parts.iter().filter_map(|part| match &part.content {
        Content::Text(text) => Some(Cow::Borrowed(text.as_str())),
        Content::Data(data) => Some(write_data(data).into()),
        Content::File(_) => None,
    });
    texts.reduce(|text, more| (text.into_owned() + "\n" + &more).into()).unwrap_or_default()
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(String),
    Data(Value),
    File(Box<File>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub name: Option<String>,
    pub media_type: Option<String>,
    pub source: FileSource,
}

impl fmt::Display for File {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.name, &self.media_type) {
            (Some(name), _) => write!(formatter, "the file {name}"),
            (None, Some(media_type)) => write!(formatter, "a file of type {media_type}"),
            (None, None) => formatter.write_str("a file"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileSource {
    Url(String),
    Base64(String),
}

/// One piece of an answer, borrowed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PartRef<'a> {
    Text(&'a str),
    Data(&'a Value),
}

/// Serialises in 1.0's spelling and deserialises from either.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a message object")]
pub struct Message {
    #[serde(default, alias = "message_id", deserialize_with = "read::or_default")]
    pub message_id: String,
    #[serde(default, deserialize_with = "read::or_default")]
    pub role: Role,
    #[serde(default, deserialize_with = "read::or_default")]
    pub parts: Vec<Part>,
    #[serde(default, alias = "context_id", deserialize_with = "read::non_empty")]
    pub context_id: Option<String>,
    #[serde(default, alias = "task_id", deserialize_with = "read::non_empty")]
    pub task_id: Option<String>,
    #[serde(default, deserialize_with = "read::metadata")]
    pub metadata: Option<Value>,
}

impl Message {
    /// A message outside any thread or task.
    pub fn new(message_id: impl Into<String>, role: Role, parts: Vec<Part>) -> Self {
        Self { message_id: message_id.into(), role, parts, context_id: None, task_id: None, metadata: None }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an artifact object")]
pub struct Artifact {
    #[serde(default, alias = "artifact_id", deserialize_with = "read::or_default")]
    pub artifact_id: String,
    pub name: Option<String>,
    #[serde(default, deserialize_with = "read::or_default")]
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(expecting = "a status object")]
pub struct Status {
    #[serde(default, deserialize_with = "read::or_default")]
    pub state: TaskState,
    pub message: Option<Message>,
    /// Milliseconds since the Unix epoch.
    #[serde(default, rename = "timestamp", deserialize_with = "read::timestamp")]
    pub timestamp_ms: Option<i64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    pub id: String,
    pub context_id: String,
    pub status: Status,
    /// Left off the wire when empty.
    pub artifacts: Vec<Artifact>,
    /// Left off the wire when empty.
    pub history: Vec<Message>,
    pub metadata: Option<Value>,
}

impl Task {
    /// Applies a caller's `historyLength`: the last so many messages, or all of them.
    pub fn keep_history(&mut self, length: Option<u32>) {
        if let Some(length) = length {
            self.history.drain(..self.history.len().saturating_sub(length as usize));
        }
    }
}

/// What a client reads from a stream, or as the result of a send.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "read::EventFields")]
pub enum Event {
    Task(Task),
    Message(Message),
    Status { task_id: String, context_id: String, status: Status },
    Artifact { task_id: String, context_id: String, artifact: Artifact, append: bool, last_chunk: bool },
}
