//! What a turn asks of an engine.

use std::borrow::Cow;

use a2a::{Part, parts_to_text};
use async_trait::async_trait;
use serde_json::Value;

use super::Tools;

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

    /// Called after a task was cancelled, running or waiting, with the last [`Output::keep`] of that task.
    async fn abandon(&self, _state: &str) {}
}

pub struct TurnInput {
    /// The caller's message: text and JSON data.
    pub parts: Vec<Part>,
    /// The thread's most recent exchanges, oldest first, within [`HISTORY_BUDGET`]. Empty for a pure engine.
    pub history: Vec<Exchange>,
    /// The last [`Output::keep`] in this thread.
    pub state: Option<String>,
    /// Whether the message replies to an [`Ending::InputRequired`] of the same task.
    pub is_reply: bool,
    pub tools: Tools,
}

impl TurnInput {
    /// The message as a search query: its text, and the names and values in its data.
    ///
    /// Of a long message only the two ends count. That is where the question stands around a pasted document, and
    /// searching for all of it would hold up other partners' turns.
    pub(super) fn search_query(&self) -> Cow<'_, str> {
        const BYTES_AT_EACH_END: usize = 16 << 10;
        let words = parts_to_text(&self.parts, names_and_values);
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
    /// The next piece of the answer.
    fn piece(&self, text: &str);
    /// A JSON part of the answer.
    fn data(&self, data: Value);
    /// The next piece of reasoning. It never enters the answer.
    fn reasoning(&self, text: &str);
    /// That a tool is being used. There is no way to pass on its input or output.
    fn tool_used(&self, tool: &str);
    /// The turn's use so far, replacing the last report.
    fn usage(&self, usage: Usage);
    /// Stores `state` with the task, for [`TurnInput::state`] and [`Engine::abandon`]. No caller sees it.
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

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Completed,
    /// The task waits for the caller's reply to this question.
    InputRequired(String),
}

/// The true cause, for the team. It holds no secret. A partner is told only that the turn failed.
#[derive(Debug)]
pub struct Failure(pub String);
