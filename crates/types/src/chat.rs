use raw_json::Json;
use serde::{Deserialize, Serialize};

use crate::{
    ConversationId, TaskId,
    tasks::{Remark, TaskView},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"text": "When do you open?"}))))]
#[serde(deny_unknown_fields)]
pub struct ChatMessage {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 100_000))]
    pub text: String,
    /// The `thread` of an earlier turn, to go on with it. Without one, a new thread begins.
    pub thread: Option<String>,
    /// Runs the turn under the door's rules: without notes, and with remarks only if visibility is open.
    #[serde(default)]
    pub as_partner: bool,
}

/// A member's message, and what the agent has made of it so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ChatTurn {
    pub task: TaskId,
    pub asked: String,
    #[serde(flatten)]
    pub view: TaskView,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ChatSide {
    /// The rehearsals under the door's rules, instead of the member's own turns.
    #[serde(default)]
    pub as_partner: bool,
    /// The one that you last wrote in, unless given.
    pub thread: Option<String>,
}

/// One of the member's threads with the agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ChatThread {
    /// `/conversations/{id}/threads` lists all its threads. Null before the first message.
    pub conversation: Option<ConversationId>,
    /// Null before the first message.
    pub thread: Option<String>,
    /// The latest 50, oldest first.
    pub turns: Vec<ChatTurn>,
}

/// A stream opens with `started`, and closes with `ended` or `lost`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ChatEvent {
    Started {
        task: TaskId,
        thread: String,
    },
    /// The next piece of the answer.
    Piece {
        text: String,
    },
    Data {
        data: Json,
    },
    /// The agent changed what it had said. This replaces all pieces and data so far.
    Rewritten {
        text: String,
        data: Vec<Json>,
    },
    /// Reasoning comes in pieces too, each going on from the remark before if that was reasoning.
    Remark(Remark),
    /// The whole turn, as it is stored.
    Ended(Box<ChatTurn>),
    /// The turn can no longer be followed from here. It may still end well.
    Lost {
        message: String,
    },
}
