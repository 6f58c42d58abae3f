//! Puts tool calls together from their fragments.

use genai::chat::ToolCall;
use serde_json::{Value, json};

use crate::protocol::Protocol;

/// Further tool calls of one reply are dropped.
const MOST_CALLS: usize = 16;

/// Providers refuse to be sent back a call whose arguments are no object.
fn with_object_arguments(call: ToolCall) -> ToolCall {
    let arguments = match call.fn_arguments {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        parsed => parsed,
    };
    ToolCall { fn_arguments: if arguments.is_object() { arguments } else { json!({}) }, ..call }
}

/// The tool calls of one reply, as their fragments arrive.
#[derive(Default)]
pub(crate) struct Assembler {
    /// OpenAI's; genai assembles those of the other protocols.
    assembled: Vec<ToolCall>,
    /// Anthropic's fragments each repeat all before them.
    last_size: usize,
}

impl Assembler {
    /// Returns how many bytes are new.
    pub fn add(&mut self, fragment: ToolCall, protocol: Protocol) -> usize {
        let size = fragment.size();
        match protocol {
            Protocol::Openai => self.assemble(fragment),
            Protocol::Anthropic => size.checked_sub(std::mem::replace(&mut self.last_size, size)).unwrap_or(size),
            Protocol::Gemini | Protocol::Ollama => size,
        }
    }

    /// All calls of the reply, given those that genai assembled.
    pub fn finish(self, captured: impl Iterator<Item = ToolCall>) -> impl Iterator<Item = ToolCall> {
        captured.chain(self.assembled).take(MOST_CALLS).map(with_object_arguments)
    }

    fn assemble(&mut self, fragment: ToolCall) -> usize {
        let more = fragment.fn_arguments.as_str().unwrap_or_default();
        let size = fragment.fn_name.len() + more.len();
        let by_id = self.assembled.iter().position(|call| call.call_id == fragment.call_id);
        let continued = by_id.or_else(|| {
            // genai names a fragment without an id after its index.
            let index = fragment.call_id.strip_prefix("call_").and_then(|index| index.parse::<usize>().ok());
            let last = self.assembled.len().checked_sub(1).filter(|_| fragment.fn_name.is_empty())?;
            Some(index.map_or(last, |index| index.min(last)))
        });
        match continued.map(|position| &mut self.assembled[position].fn_arguments) {
            Some(Value::String(arguments)) => arguments.push_str(more),
            // One beyond the limit takes the fragments of all that are dropped.
            _ => self.assembled.extend((self.assembled.len() <= MOST_CALLS).then_some(fragment)),
        }
        size
    }
}
