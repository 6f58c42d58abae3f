//! A file for each protocol, which writes a request's body and reads its reply's events.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use serde_json::{Value, json};

use crate::{
    error::ProviderError,
    protocol::Protocol,
    quirks::Quirks,
    request::{Call, ToolRequest},
    sink::Sink,
};

/// Reads one reply.
pub(crate) trait Decoder: Send {
    fn event(&mut self, event: &Value, sink: &mut Sink) -> Result<(), ProviderError>;

    /// Reads an event that holds nothing but more of the answer, as nearly all do, without building a tree of it. None
    /// leaves it to [`Decoder::event`].
    fn text_event(&mut self, _json: &[u8], _: &mut Sink) -> Option<()> {
        None
    }

    /// A reply that was not streamed.
    fn whole(&mut self, reply: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        self.event(reply, sink)
    }

    /// Called once, at the end. It has no calls if the model made none.
    fn tool_request(&mut self) -> ToolRequest;
}

/// The path below the base address, and the query.
pub(crate) fn address(protocol: Protocol, model: &str) -> (String, &'static [(&'static str, &'static str)]) {
    match protocol {
        Protocol::Responses => ("responses".into(), &[]),
        Protocol::Chat => ("chat/completions".into(), &[]),
        Protocol::Anthropic => ("messages".into(), &[]),
        Protocol::Gemini => {
            (format!("models/{}:streamGenerateContent", model.trim_start_matches("models/")), &[("alt", "sse")])
        }
        Protocol::Ollama => ("api/chat".into(), &[]),
    }
}

pub(crate) fn body(protocol: Protocol, call: &Call, quirks: &Quirks) -> Value {
    match protocol {
        Protocol::Responses => responses::body(call, quirks),
        Protocol::Chat => chat::body(call, quirks),
        Protocol::Anthropic => anthropic::body(call, quirks),
        Protocol::Gemini => gemini::body(call, quirks),
        Protocol::Ollama => ollama::body(call, quirks),
    }
}

pub(crate) fn decoder(protocol: Protocol, call: &Call) -> Box<dyn Decoder> {
    match protocol {
        Protocol::Responses => Box::<responses::Reply>::default(),
        Protocol::Chat => Box::new(chat::Reply::after_rounds(call.request.rounds.len())),
        Protocol::Anthropic => Box::<anthropic::Reply>::default(),
        Protocol::Gemini => Box::<gemini::Reply>::default(),
        Protocol::Ollama => Box::<ollama::Reply>::default(),
    }
}

fn said(role: &str, content: impl Into<Value>) -> Value {
    let mut message = json!({"role": role});
    message["content"] = content.into();
    message
}

/// The earlier exchanges, as most protocols spell them.
fn history<'a>(call: &Call<'a>) -> impl Iterator<Item = Value> + 'a {
    call.request.history.iter().flat_map(|past| [said("user", &*past.asked), said("assistant", &*past.answered)])
}

/// The tools, as chat completions and Ollama declare them.
fn function_tools(call: &Call) -> Value {
    call.tools.iter().map(|tool| json!({"type": "function", "function": tool.declaration("parameters")})).collect()
}

/// Empty for anything but a string.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but an array.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The objects of an array. Only these can be given further fields.
fn objects(value: &Value) -> impl Iterator<Item = &Value> {
    items(value).iter().filter(|item| item.is_object())
}

/// Adds to the string in `field`, or makes it one.
fn append(field: &mut Value, more: &str) {
    match field {
        Value::String(text) => text.push_str(more),
        _ => *field = more.into(),
    }
}

/// Providers refuse to be sent back arguments that are not the text of an object.
fn mend_arguments(arguments: &mut Value, read: &Value) {
    if serde_json::from_str::<Value>(text(arguments)).ok().as_ref() != Some(read) {
        *arguments = read.to_string().into();
    }
}
