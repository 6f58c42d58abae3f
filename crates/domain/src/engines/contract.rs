//! What a turn asks of an engine.

use std::borrow::Cow;

use a2a::{ArtifactUpdate, Message, plain::parts_to_text};
use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use types::{ConversationId, Timestamp, tasks::TaskState};

use super::Tools;

/// The addresses that stand for a task's files begin with this. No address from outside may.
pub const FILE_SCHEME: &str = "doorplate:";
/// The most bytes of a thread's earlier exchanges that a turn is given.
pub const HISTORY_BUDGET: usize = 48_000;

#[async_trait]
pub trait Engine: Send + Sync {
    /// Writes the answer to `output` as it comes. The future is dropped when the task is cancelled, and whatever
    /// `output` was told by then is what gets stored and charged.
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure>;

    /// A pure engine answers at once, for free, from the message alone. It runs before its task is stored, so the
    /// task takes one write instead of two.
    fn is_pure(&self) -> bool {
        false
    }

    /// Whether a turn goes on without this server, so that any replica can take it up as [`Start::Adopted`].
    fn outlives_us(&self) -> bool {
        false
    }

    /// Called after a task was cancelled or has failed, with the last [`Output::keep`] of that task.
    async fn abandon(&self, _state: &str) {}
}

pub struct TurnInput {
    /// The caller's message, under the caller's own id.
    pub message: Message,
    pub tools: Tools,
    /// Empty for a pure engine.
    pub setting: TurnSetting,
}

/// All that surrounds a message.
#[derive(Default)]
pub struct TurnSetting {
    pub start: Start,
    pub began_at: Timestamp,
    pub conversation: Option<ConversationId>,
    pub caller: Caller,
    pub extras: RequestExtras,
    /// The thread's most recent exchanges, oldest first, within [`HISTORY_BUDGET`].
    pub history: Vec<Exchange>,
    /// Whether the task has artifacts already.
    pub has_artifacts: bool,
    /// The last [`Output::keep`] of this task.
    pub task_state: Option<String>,
    /// The last [`Output::keep`] of the thread's earlier tasks.
    pub thread_state: Option<String>,
    /// The last [`Output::keep`] of each of the caller's own tasks that the message refers to.
    pub referenced_states: Vec<String>,
}

#[derive(Default)]
pub enum Start {
    #[default]
    NewTask,
    /// With the question that the message replies to.
    Reply(Option<Box<Message>>),
    /// The server that began the turn has gone.
    Adopted,
}

/// Who is calling, as Doorplate has established it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Caller {
    #[serde(rename = "caller")]
    pub id: String,
    /// What the team typed for this partner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

/// What a request says beside its message.
#[derive(Clone, Default)]
pub struct RequestExtras {
    pub metadata: Option<Value>,
    pub accepted_output_modes: Vec<String>,
    /// The headers for extensions and tracing.
    pub headers: http::HeaderMap,
}

impl TurnInput {
    /// The message as a search query: its text, and the names and values in its data.
    ///
    /// Of a long message only the two ends count. That is where the question stands around a pasted document, and
    /// searching for all of it would hold up other partners' turns.
    pub(super) fn search_query(&self) -> Cow<'_, str> {
        const BYTES_AT_EACH_END: usize = 16 << 10;
        let words = parts_to_text(&self.message.parts, names_and_values);
        if words.len() <= 2 * BYTES_AT_EACH_END {
            return words;
        }
        let head = &words[..words.floor_char_boundary(BYTES_AT_EACH_END)];
        format!("{head}\n{}", &words[words.ceil_char_boundary(words.len() - BYTES_AT_EACH_END)..]).into()
    }
}

/// The words in JSON, without its punctuation and escapes.
fn names_and_values(data: &Value) -> String {
    let words: Vec<String> = match data {
        Value::String(text) => return text.clone(),
        Value::Number(number) => return number.to_string(),
        Value::Null | Value::Bool(_) => Vec::new(),
        Value::Array(items) => items.iter().map(names_and_values).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, value)| [name.clone(), names_and_values(value)]).collect()
        }
    };
    words.join("\n")
}

/// A question and its answer.
pub struct Exchange {
    pub asked: String,
    pub answered: String,
}

pub trait Output: Send + Sync {
    /// The next piece of text in the artifact `answer`.
    fn piece(&self, text: &str);
    fn artifact(&self, update: ArtifactUpdate);
    /// As [`Output::artifact`], for a copy in which the chunks that were appended may still be parts of their own.
    fn artifact_copy(&self, update: ArtifactUpdate);
    /// Adds to the task's metadata.
    fn metadata(&self, metadata: Value);
    /// Keeps a file with the task, and returns what stands in a part for its address at the door.
    fn serve_file(&self, bytes: Bytes) -> String;
    /// The next piece of reasoning. It never enters the answer.
    fn reasoning(&self, text: &str);
    /// That a tool is being used. There is no way to pass on its input or output.
    fn tool_used(&self, tool: &str);
    /// The turn's use so far, replacing the last report.
    fn usage(&self, usage: Usage);
    /// Stores `state` with the task, at once, for [`TurnSetting`] and [`Engine::abandon`]. No caller sees it.
    fn keep(&self, state: String);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Millionths of a US dollar.
    pub cost: i64,
    /// The provider reported no count, so this is ours.
    pub estimated: bool,
}

/// Any end of a turn but a failure.
#[derive(Debug)]
pub struct Ending {
    pub state: TaskState,
    /// The closing message, the question, or why the task was rejected.
    pub message: Option<Box<Message>>,
}

impl Ending {
    pub const COMPLETED: Self = Self { state: TaskState::Completed, message: None };

    pub fn saying(state: TaskState, parts: Vec<a2a::Part>) -> Self {
        Self { state, message: Some(Box::new(Message { parts, ..Message::default() })) }
    }
}

#[derive(Debug)]
pub struct Failure {
    /// For the team. It holds no secret.
    pub cause: String,
    /// Whether sending the message again may help.
    pub may_pass: bool,
    /// What the caller is told, if more than that the turn failed.
    pub message: Option<Box<Message>>,
}

impl Failure {
    pub fn lasting(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), may_pass: false, message: None }
    }

    pub fn passing(cause: impl Into<String>) -> Self {
        Self { may_pass: true, ..Self::lasting(cause) }
    }
}
