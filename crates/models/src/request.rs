//! What a model is sent.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::tokens::RequestSize;

/// The cap of a call that no budget and no provider limits further.
pub const USUAL_CAP: u32 = 16_384;

/// One call to a model.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub model: &'a str,
    pub request: &'a Request,
    pub tools: &'a [Tool],
    /// The tools stay declared, since earlier messages name them, and may not be called.
    pub answer_now: bool,
    /// None leaves it to the provider.
    pub effort: Option<Effort>,
    /// The most tokens that the model may write, reasoning included.
    pub cap: u32,
    /// The model's context window in tokens, if it is known.
    pub window: Option<u32>,
    /// Its reader may see reasoning, so no text has to wait until it is known to be an answer.
    pub is_private: bool,
}

impl Call<'_> {
    pub fn size(&self) -> RequestSize {
        self.request.size + self.request.history_size + self.tools.iter().map(Tool::size).sum()
    }
}

/// How much a model reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Effort {
    pub(crate) fn name(self) -> &'static str {
        ["none", "minimal", "low", "medium", "high", "xhigh", "max"][self as usize]
    }

    /// The nearest of the levels that every reasoning model has.
    pub(crate) fn common(self) -> Self {
        match self {
            Self::Minimal => Self::Low,
            Self::Xhigh | Self::Max => Self::High,
            level => level,
        }
    }

    /// For models that take a number of tokens. It leaves a quarter of `cap` for the answer.
    pub(crate) fn budget(self, cap: u32) -> u32 {
        let tokens = match self {
            Self::None => 0,
            Self::Minimal | Self::Low => 1_024,
            Self::Medium => 8_000,
            Self::High | Self::Xhigh | Self::Max => 24_000,
        };
        tokens.min(cap / 4 * 3)
    }
}

pub struct Tool {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) schema: Value,
    size: RequestSize,
}

impl Tool {
    /// `schema` is a JSON Schema of its arguments.
    pub fn new(name: &'static str, description: &'static str, schema: Value) -> Self {
        let size = [name, description, &schema.to_string()].into_iter().map(RequestSize::of_text).sum();
        Self { name, description, schema, size }
    }

    pub fn size(&self) -> RequestSize {
        self.size
    }

    /// `schema_field` is what the protocol calls the schema.
    pub(crate) fn declaration(&self, schema_field: &str) -> Value {
        json!({"name": self.name, "description": self.description, schema_field: self.schema})
    }
}

pub struct ToolCall {
    /// Empty in a protocol that needs none.
    pub(crate) id: String,
    pub name: String,
    /// Always an object.
    pub arguments: Value,
}

impl ToolCall {
    /// `arguments` may be JSON in a string. Whatever is no object reads as an empty one.
    pub(crate) fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
            parsed => parsed.clone(),
        };
        Self {
            id: id.as_str().unwrap_or_default().into(),
            name: name.as_str().unwrap_or_default().into(),
            arguments: if arguments.is_object() { arguments } else { json!({}) },
        }
    }
}

/// A reply in which the model calls tools, or only says what it will do next.
pub struct ToolRequest {
    /// The reply in its protocol's own form. It goes back whole and in order, since parts of it may be signed.
    pub(crate) messages: Vec<Value>,
    pub calls: Vec<ToolCall>,
}

/// A reply's tool calls with their results.
pub(crate) struct Round {
    pub request: ToolRequest,
    results: Vec<String>,
}

impl Round {
    pub fn results(&self) -> impl Iterator<Item = (&ToolCall, &String)> {
        self.request.calls.iter().zip(&self.results)
    }
}

/// An earlier message of the thread, and its answer.
pub struct Exchange {
    pub asked: String,
    pub answered: String,
    /// Sent only to a provider that demands it.
    pub reasoning: String,
}

/// A part of the message that is to be answered.
pub enum Content {
    Text(String),
    Image(File),
    Pdf(File),
}

pub struct File {
    pub name: String,
    pub media_type: String,
    pub bytes: Bytes,
}

impl File {
    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

impl Content {
    pub fn size(&self) -> RequestSize {
        match self {
            Self::Text(text) => RequestSize::of_text(text),
            Self::Image(_) => RequestSize::of_image(),
            Self::Pdf(file) => RequestSize::of_pdf(&file.bytes),
        }
    }
}

/// The messages of one turn. They are not rewritten, since a signature can cover all that came before it.
pub struct Request {
    pub(crate) system: String,
    pub(crate) history: Vec<Exchange>,
    pub(crate) message: Vec<Content>,
    pub(crate) rounds: Vec<Round>,
    history_size: RequestSize,
    /// Of all but the history.
    size: RequestSize,
}

impl Request {
    pub fn new(system: String, history: Vec<Exchange>, message: Vec<Content>) -> Self {
        let size = RequestSize::of_text(&system) + message.iter().map(Content::size).sum();
        Self { history_size: size_of_history(&history), system, history, message, rounds: Vec::new(), size }
    }

    /// For a request that did not fit the model's window. False if there is no history left.
    pub fn drop_older_half_of_history(&mut self) -> bool {
        let dropped = self.history.drain(..self.history.len().div_ceil(2)).count();
        self.history_size = size_of_history(&self.history);
        dropped > 0
    }

    /// `results` are in the order of the calls.
    pub fn add_tool_results(&mut self, request: ToolRequest, results: Vec<String>) {
        let said = request.messages.iter().map(|message| message.to_string().len()).sum::<usize>();
        // Signatures look dense, and are not billed as text.
        let said = RequestSize { likely: said.div_ceil(crate::BYTES_PER_TOKEN) as i64, at_most: said as i64 };
        self.size = self.size + said + results.iter().map(|result| RequestSize::of_text(result)).sum();
        self.rounds.push(Round { request, results });
    }

    /// The message as a string if it is one text, which every server takes. Otherwise a list of `part`s.
    pub(crate) fn content(&self, part: fn(&Content) -> Value) -> Value {
        match &self.message[..] {
            [Content::Text(text)] => text.as_str().into(),
            parts => parts.iter().map(part).collect(),
        }
    }
}

fn size_of_history(history: &[Exchange]) -> RequestSize {
    let texts = history.iter().flat_map(|past| [&past.asked, &past.answered, &past.reasoning]);
    texts.map(|text| RequestSize::of_text(text)).sum()
}
