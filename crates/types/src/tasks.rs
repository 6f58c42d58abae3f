use serde::{Deserialize, Serialize};

use crate::{FileId, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Working,
    InputRequired,
    Completed,
    Failed,
    Canceled,
    /// The agent declined the task.
    Rejected,
}

impl TaskState {
    /// A task that waits for input has no turn running, and has not ended either.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Working | Self::InputRequired)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum ConversationKind {
    Partner,
    /// Everyone who asked the agent on a website. Each visitor has a thread of their own.
    Visitor,
    /// A member's own chat with the agent.
    Owner,
    /// A member's chat under the door's rules.
    Rehearsal,
}

impl ConversationKind {
    /// Those with callers from outside the team, which every member may read.
    pub const EXTERNAL: [Self; 2] = [Self::Partner, Self::Visitor];

    pub fn is_external(self) -> bool {
        Self::EXTERNAL.contains(&self)
    }
}

/// A piece of the work behind an answer. It never holds a tool's output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(tag = "remark", rename_all = "snake_case")]
pub enum Remark {
    Reasoning { text: String },
    Tool { name: String },
}

/// What a team sees of any task, in a conversation and in a member's chat alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TaskView {
    /// The `contextId`.
    pub thread: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    /// The text of all artifacts, as Markdown.
    pub answer: String,
    /// The JSON parts of all artifacts.
    #[cfg_attr(feature = "server", schema(value_type = Vec<Value>))]
    pub data: Vec<raw_json::Json>,
    pub artifacts: Vec<ArtifactView>,
    /// The files in the caller's messages.
    pub files_from_caller: Vec<FileView>,
    /// The files in the agent's questions and in its closing message.
    pub files_from_agent: Vec<FileView>,
    /// Kept whether or not the partner was shown them. A rehearsal has them only while visibility is open.
    pub remarks: Vec<Remark>,
    /// What the caller was told with the state: a closing message, a question, or that it failed.
    pub notice: Option<String>,
    /// The true cause of a failure, or who cancelled. A partner is never told.
    pub cause: Option<String>,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Whether the tokens are Doorplate's estimate, for lack of a provider's count.
    pub estimated: bool,
    #[serde(flatten)]
    pub model: ModelDetails,
}

/// What only a model's task has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ModelDetails {
    /// The part of `input_tokens` that the provider read from its cache.
    pub cached_tokens: i64,
    /// The part of `output_tokens` that the provider counted as reasoning.
    pub reasoning_tokens: i64,
    /// What the turn went without, such as tools that the provider refuses. A partner is not told.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ArtifactView {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    /// Its text parts, each a paragraph.
    pub text: String,
    #[cfg_attr(feature = "server", schema(value_type = Vec<Value>))]
    pub data: Vec<raw_json::Json>,
    pub files: Vec<FileView>,
}

/// A file that Doorplate holds has `id` and `bytes`. Any other has `url`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FileView {
    pub name: Option<String>,
    pub media_type: Option<String>,
    /// For `GET /tasks/{id}/files/{file}`.
    pub id: Option<FileId>,
    pub bytes: Option<usize>,
    pub url: Option<String>,
}

impl TaskView {
    pub fn files(&self) -> impl Iterator<Item = &FileView> {
        let in_artifacts = self.artifacts.iter().flat_map(|artifact| &artifact.files);
        in_artifacts.chain(&self.files_from_agent).chain(&self.files_from_caller)
    }
}
