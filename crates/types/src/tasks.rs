use serde::{Deserialize, Serialize};

use crate::Timestamp;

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
    /// A member's own chat with the agent.
    Owner,
    /// A member's chat under the door's rules.
    Rehearsal,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TaskView {
    /// The `contextId`.
    pub thread: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    /// Markdown.
    pub answer: String,
    /// The answer's JSON parts.
    pub data: Vec<serde_json::Value>,
    /// Kept whether or not the partner was shown them. A rehearsal has them only while visibility is open.
    pub remarks: Vec<Remark>,
    /// What the caller was told with the state: the agent's open question, or that it failed.
    pub notice: Option<String>,
    /// The true cause of a failure, which a partner is never told.
    pub cause: Option<String>,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Whether the tokens are Doorplate's estimate, for lack of a provider's count.
    pub estimated: bool,
}
