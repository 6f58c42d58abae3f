//! The protocol's nouns, free of any revision's spelling.

use bytes::Bytes;
use raw_json::Json;
use serde::{Deserialize, Serialize};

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
    /// In 0.3 only a file has these two.
    pub filename: Option<String>,
    pub media_type: Option<String>,
    pub metadata: Option<Json>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(String),
    Data(Json),
    /// A file by its address.
    Url(String),
    /// A file by its bytes, which are base64 on the wire.
    Raw(Bytes),
}

impl Part {
    pub fn new(content: Content) -> Self {
        Self { content, filename: None, media_type: None, metadata: None }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Content::Text(text.into()))
    }

    pub fn data(data: impl Into<Json>) -> Self {
        Self::new(Content::Data(data.into()))
    }

    /// Other content under this part's name, media type and metadata.
    pub fn with_content(&self, content: Content) -> Self {
        let Self { filename, media_type, metadata, .. } = self;
        Self { content, filename: filename.clone(), media_type: media_type.clone(), metadata: metadata.clone() }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub fn as_data(&self) -> Option<&Json> {
        if let Content::Data(data) = &self.content { Some(data) } else { None }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.content, Content::Url(_) | Content::Raw(_))
    }

    /// Zero for all but a file that is given by its bytes.
    pub fn file_bytes(&self) -> usize {
        if let Content::Raw(bytes) = &self.content { bytes.len() } else { 0 }
    }
}

/// Serialises in 1.0's spelling and deserialises from either.
#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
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
    pub metadata: Option<Json>,
    /// The URIs of the extensions that it uses.
    #[serde(default, deserialize_with = "read::or_default")]
    pub extensions: Vec<String>,
    #[serde(default, alias = "reference_task_ids", deserialize_with = "read::or_default")]
    pub reference_task_ids: Vec<String>,
}

impl Message {
    /// A message outside any thread or task.
    pub fn new(message_id: impl Into<String>, role: Role, parts: Vec<Part>) -> Self {
        Self { message_id: message_id.into(), role, parts, ..Self::default() }
    }
}

/// Serialises in 1.0's spelling and deserialises from either.
#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an artifact object")]
pub struct Artifact {
    #[serde(default, alias = "artifact_id", deserialize_with = "read::or_default")]
    pub artifact_id: String,
    #[serde(default, deserialize_with = "read::non_empty")]
    pub name: Option<String>,
    #[serde(default, deserialize_with = "read::non_empty")]
    pub description: Option<String>,
    #[serde(default, deserialize_with = "read::or_default")]
    pub parts: Vec<Part>,
    #[serde(default, deserialize_with = "read::metadata")]
    pub metadata: Option<Json>,
    #[serde(default, deserialize_with = "read::or_default")]
    pub extensions: Vec<String>,
}

impl Artifact {
    pub fn new(artifact_id: impl Into<String>, parts: Vec<Part>) -> Self {
        Self { artifact_id: artifact_id.into(), parts, ..Self::default() }
    }
}

/// A new artifact, a replacement, or with `append` more parts for one.
#[derive(Debug, Clone, PartialEq)]
pub struct ArtifactUpdate {
    pub artifact: Artifact,
    pub append: bool,
    pub last_chunk: bool,
}

impl ArtifactUpdate {
    pub fn whole(artifact: Artifact) -> Self {
        Self { artifact, append: false, last_chunk: true }
    }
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
    pub metadata: Option<Json>,
}

impl Task {
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        let messages = self.history.iter_mut().chain(&mut self.status.message);
        let in_artifacts = self.artifacts.iter_mut().flat_map(|artifact| &mut artifact.parts);
        messages.flat_map(|message| &mut message.parts).chain(in_artifacts)
    }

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
    Status { task_id: String, context_id: String, status: Status, metadata: Option<Json> },
    Artifact { task_id: String, context_id: String, update: ArtifactUpdate, metadata: Option<Json> },
}
