use serde::{Deserialize, Serialize};

use crate::{
    AgentId, ConversationId, PartnerId, TaskId, Timestamp,
    tasks::{ConversationKind, TaskState, TaskView},
};

/// What stands in place of a partner's name for everyone who asked on a website.
pub const VISITORS: &str = "Website visitors";

/// Everything between one caller and one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Conversation {
    pub id: ConversationId,
    pub kind: ConversationKind,
    pub agent: AgentId,
    pub agent_name: String,
    pub agent_deleted: bool,
    /// Null for visitors, and in a member's own chat.
    pub partner: Option<PartnerId>,
    pub partner_name: Option<String>,
    pub tasks: i64,
    pub created_at: Timestamp,
    /// When its latest task began.
    pub last_active_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ConversationFilter {
    pub agent: Option<AgentId>,
    pub partner: Option<PartnerId>,
    /// Both `partner` and `visitor` unless given. The other kinds are chats, and a member sees only their own.
    #[cfg_attr(feature = "server", param(inline))]
    pub kind: Option<ConversationKind>,
    /// Keeps the tasks in this state, or the conversations that have one.
    #[cfg_attr(feature = "server", param(inline))]
    pub state: Option<TaskState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TaskFilter {
    /// A `contextId`.
    pub thread: Option<String>,
    #[cfg_attr(feature = "server", param(inline))]
    pub state: Option<TaskState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Erasure {
    /// A `contextId`. Only this thread is erased.
    pub thread: Option<String>,
}

/// A task as its team sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Task {
    pub id: TaskId,
    pub conversation: ConversationId,
    /// The caller's opening message, with JSON parts spelled out.
    pub question: String,
    /// The agent's questions back and the caller's replies, oldest first.
    pub follow_ups: Vec<FollowUp>,
    #[serde(flatten)]
    pub view: TaskView,
    /// Millionths of a US dollar.
    pub cost: i64,
    /// When the state last changed.
    pub updated_at: Timestamp,
    /// In a list, long content is cut short and this is true. The task read alone is whole.
    pub clipped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FollowUp {
    pub from_agent: bool,
    pub text: String,
}

/// [`Thread::tasks`] counts no further.
pub const MOST_COUNTED_TASKS: i64 = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Thread {
    /// The `contextId`.
    pub id: String,
    /// Counted up to 1,000.
    pub tasks: i64,
    pub latest: Task,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FoundTasks {
    pub items: Vec<FoundTask>,
    /// Pass it as `cursor` for the next page; null on the last.
    pub next_cursor: Option<String>,
    /// Whether some tasks are not in the index yet, and so may be missing here.
    pub indexing: bool,
    /// Whether nothing was searched, because the index leaves out words such as “what” and “you”.
    pub too_common: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FoundTask {
    pub task: Task,
    pub conversation: Conversation,
    /// The text around one of the words.
    pub excerpt: String,
}
