//! What a turn asks of an engine.

use std::{borrow::Cow, ops::AddAssign};

use a2a::{ArtifactUpdate, Json, Message, Part, plain::parts_to_words};
use async_trait::async_trait;
use bytes::Bytes;
pub use models::Exchange;
use models::RequestSize;
use serde::{Deserialize, Serialize};
use types::{
    ConversationId, Timestamp,
    tasks::{ModelDetails, TaskState},
};

use super::{Tools, TurnMemory};
use crate::base::trace::Span;

/// The addresses that stand for a task's files begin with this. No address from outside may.
pub const FILE_SCHEME: &str = "doorplate:";
/// Of a thread's earlier exchanges, where no window says how much fits.
pub(super) const USUAL_HISTORY_BYTES: usize = 48_000;
/// A call is made only if the model can write this many tokens.
const LEAST_OUTPUT_TOKENS: i64 = 64;

#[async_trait]
pub trait Engine: Send + Sync {
    /// Writes the answer to `output` as it comes. The future is dropped when the task is cancelled, and whatever
    /// `output` was told by then is what gets stored and charged.
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure>;

    /// A pure engine answers within milliseconds, for free, from the message alone. It runs before its task is stored, so the
    /// task takes one write instead of two.
    fn is_pure(&self) -> bool {
        false
    }

    /// Whether a turn goes on without this server, so that any replica can take it up as [`Start::Adopted`].
    fn outlives_us(&self) -> bool {
        false
    }

    /// Whether a turn is given a [`Budget`]. Until its first reservation its task may not be stored, so it must not write an
    /// answer or reach outside before that.
    fn uses_tokens(&self) -> bool {
        false
    }

    /// About how much of a thread's earlier exchanges a turn can use. One that uses none gets the thread's last state.
    fn history_bytes(&self) -> usize {
        USUAL_HISTORY_BYTES
    }

    /// Why the engine cannot take a file whose media type the card lists, as the rest of a sentence about the part.
    fn file_refusal(&self, _file: &Part) -> Option<&'static str> {
        None
    }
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
    /// The thread's most recent exchanges, oldest first: [`Engine::history_bytes`] of them, or somewhat more.
    pub history: Vec<Exchange>,
    pub budget: Option<Box<dyn Budget>>,
    /// Whether the task has artifacts already.
    pub has_artifacts: bool,
    /// The last [`Output::keep`] of this task.
    pub task_state: Option<String>,
    /// The last [`Output::keep`] of the thread's earlier tasks.
    pub thread_state: Option<String>,
    /// The last [`Output::keep`] of each of the caller's own tasks that the message refers to.
    pub referenced_states: Vec<String>,
    /// The parent of the engine's spans.
    pub span: Span,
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
    pub metadata: Option<Json>,
    pub accepted_output_modes: Vec<String>,
    /// The headers for extensions and tracing.
    pub headers: http::HeaderMap,
    /// Stored with the task. No engine passes it on.
    pub push: Option<std::sync::Arc<crate::publishing::push::AcceptedPush>>,
}

/// A message as a search query: its text, and the names and values in its data.
pub(super) fn search_query(message: &Message) -> Cow<'_, str> {
    both_ends(parts_to_words(&message.parts))
}

/// Of a long query only the two ends count. That is where the question stands around a pasted document, and
/// searching for all of it would hold up other partners' turns.
pub(super) fn both_ends(words: Cow<'_, str>) -> Cow<'_, str> {
    const BYTES_AT_EACH_END: usize = 16 << 10;
    if words.len() <= 2 * BYTES_AT_EACH_END {
        return words;
    }
    let head = &words[..words.floor_char_boundary(BYTES_AT_EACH_END)];
    format!("{head}\n{}", &words[words.ceil_char_boundary(words.len() - BYTES_AT_EACH_END)..]).into()
}

/// The caller's tokens for the month.
#[async_trait]
pub trait Budget: Send + Sync {
    /// Stores the last [`Output::usage`], and holds tokens for one more call. Returns the cap on that call's output,
    /// which is lower than was asked for if little is left.
    async fn reserve(&mut self, call: CallSize) -> Result<i64, Failure>;
}

/// A call to a model that has yet to be made.
#[derive(Clone, Copy)]
pub struct CallSize {
    pub input: RequestSize,
    /// The most tokens of output.
    pub cap: i64,
    /// Of the likely input, in millionths of a US dollar.
    pub input_cost: i64,
}

impl CallSize {
    pub fn least(&self) -> i64 {
        self.input.likely + LEAST_OUTPUT_TOKENS
    }
}

pub trait Output: Send + Sync {
    /// The next piece of text in the artifact `answer`.
    fn piece(&self, text: &str);
    fn artifact(&self, update: ArtifactUpdate);
    /// As [`Output::artifact`], for a copy in which the chunks that were appended may still be parts of their own.
    fn artifact_copy(&self, update: ArtifactUpdate);
    /// Adds to the task's metadata.
    fn metadata(&self, metadata: Json);
    /// Keeps a file with the task, and returns what stands in a part for its address at the door.
    fn serve_file(&self, bytes: Bytes) -> String;
    /// The next piece of reasoning. It never enters the answer.
    fn reasoning(&self, text: &str);
    /// That a tool is being used. There is no way to pass on its input or output.
    fn tool_used(&self, tool: &str);
    /// The turn's use so far, replacing the last report.
    fn usage(&self, usage: Usage);
    /// Replaces the last report. No partner sees it.
    fn model_details(&self, details: ModelDetails);
    /// Stores `state` with the task, at once, for [`TurnSetting`] and [`super::abandon`]. No caller sees it.
    fn keep(&self, state: String);
    fn memory(&self) -> &TurnMemory;
    /// About how much more memory the task takes than when the turn began.
    fn gained_bytes(&self) -> usize;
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

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
        self.cost += more.cost;
        self.estimated |= more.estimated;
    }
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
    /// Where `cause` quotes a provider or an agent, and so perhaps the caller: the same without that.
    pub unquoted: Option<String>,
    /// Whether sending the message again may help.
    pub may_pass: bool,
    /// What the caller is told, if more than that the turn failed.
    pub message: Option<Box<Message>>,
}

impl Failure {
    pub fn lasting(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), unquoted: None, may_pass: false, message: None }
    }

    pub(super) fn quoting(cause: impl Into<String>, unquoted: String) -> Self {
        Self { unquoted: Some(unquoted), ..Self::lasting(cause) }
    }

    /// For logs and traces, which hold nobody's words.
    pub fn gist(&self) -> &str {
        self.unquoted.as_ref().unwrap_or(&self.cause)
    }

    /// The caller is told the cause too.
    pub fn told(cause: impl Into<String>) -> Self {
        let cause = cause.into();
        let message = Message { parts: vec![Part::text(&cause)], ..Message::default() };
        Self { message: Some(Box::new(message)), ..Self::lasting(cause) }
    }

    pub(super) fn of_search(cause: crate::Error) -> Self {
        Self::passing(format!("The skills could not be searched. {cause}"))
    }

    pub fn passing(cause: impl Into<String>) -> Self {
        Self { may_pass: true, ..Self::lasting(cause) }
    }
}
