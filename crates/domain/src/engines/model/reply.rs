//! Passes a model's stream on to the caller as it comes.

use futures::StreamExt;
use genai::chat::{
    ChatMessage, ChatRequest, ChatStream, ChatStreamEvent, ContentPart, MessageContent, StopReason, StreamEnd, ToolCall,
};
use serde_json::{Value, json};
use types::connections::ConnectionKind;

use super::{
    fault::Fault,
    meter::Meter,
    think::{Splitter, Strand},
};
use crate::engines::Output;

/// The most that a model may write in one turn: answer, reasoning and tool calls together.
const MOST_BYTES: usize = 512 * 1024;
/// Further tool calls of one step are dropped.
const MOST_CALLS: usize = 16;

pub(super) enum Reply {
    Answer,
    Nothing,
    /// The model's message, to be sent back with the results of its calls.
    Calls(ChatMessage),
}

/// The model's side of one turn, across its calls.
pub(super) struct Voice<'a> {
    pub output: &'a dyn Output,
    meter: Meter,
    written: usize,
    has_spoken: bool,
    /// The open call's part of the answer.
    said: String,
}

impl<'a> Voice<'a> {
    pub fn new(output: &'a dyn Output, meter: Meter) -> Self {
        Self { output, meter, written: 0, has_spoken: false, said: String::new() }
    }

    pub fn written(&self) -> usize {
        self.written
    }

    pub fn has_spoken(&self) -> bool {
        self.has_spoken
    }

    /// Charges for the request at once, since the turn can be cancelled at any moment from now.
    pub fn begin_call(&mut self, request: &ChatRequest) {
        self.meter.send(request);
        self.output.usage(self.meter.reading());
    }

    pub fn withdraw_call(&mut self) {
        self.meter.withdraw();
        self.output.usage(self.meter.reading());
    }

    pub async fn relay(&mut self, mut stream: ChatStream, kind: ConnectionKind) -> Result<Reply, Fault> {
        let (mut splitter, mut calls) = (Splitter::default(), Calls::default());
        while let Some(event) = stream.next().await {
            match event? {
                ChatStreamEvent::Chunk(chunk) => {
                    self.count(chunk.content.len())?;
                    splitter.push(&chunk.content, |strand, text| self.say(strand, text));
                }
                ChatStreamEvent::ReasoningChunk(chunk) => {
                    self.count(chunk.content.len())?;
                    self.say(Strand::Reasoning, &chunk.content);
                }
                ChatStreamEvent::ToolCallChunk(chunk) => self.count(calls.add(chunk.tool_call, kind))?,
                ChatStreamEvent::End(end) if !is_made_up(&end, kind) => {
                    splitter.finish(|strand, text| self.say(strand, text));
                    return self.conclude(end, calls);
                }
                _ => {}
            }
        }
        Err(Fault::Cut)
    }

    fn count(&mut self, bytes: usize) -> Result<(), Fault> {
        self.meter.receive(bytes);
        self.output.usage(self.meter.reading());
        self.written += bytes;
        if self.written > MOST_BYTES { Err(Fault::TooMuch(MOST_BYTES)) } else { Ok(()) }
    }

    fn say(&mut self, strand: Strand, text: &str) {
        let opens = strand == Strand::Answer && self.said.is_empty();
        let text = if opens { text.trim_start() } else { text };
        match strand {
            _ if text.is_empty() => {}
            Strand::Reasoning => self.output.reasoning(text),
            Strand::Answer => {
                // What the model said before it called a tool has gone out already, and becomes its own paragraph.
                if std::mem::replace(&mut self.has_spoken, true) && opens {
                    self.output.piece("\n\n");
                }
                self.said.push_str(text);
                self.output.piece(text);
            }
        }
    }

    fn conclude(&mut self, mut end: StreamEnd, calls: Calls) -> Result<Reply, Fault> {
        self.meter.settle(&end.captured_usage.take().unwrap_or_default());
        self.output.usage(self.meter.reading());
        if let Some(StopReason::MaxTokens(reason) | StopReason::ContentFilter(reason)) = end.captured_stop_reason {
            return Err(Fault::Stopped(reason));
        }
        let said = std::mem::take(&mut self.said);
        let without_calls = if said.is_empty() { Reply::Nothing } else { Reply::Answer };

        // Signed reasoning has to go back as it came, ahead of the rest.
        let captured = end.captured_content.take().unwrap_or_default();
        let (captured_calls, mut parts): (Vec<_>, Vec<_>) = captured.into_iter().partition(ContentPart::is_tool_call);
        parts.extend((!said.is_empty()).then_some(ContentPart::Text(said)));
        let calls = captured_calls.into_iter().filter_map(ContentPart::into_tool_call).chain(calls.assembled);
        parts.extend(calls.take(MOST_CALLS).map(|call| ContentPart::ToolCall(with_object_arguments(call))));
        end.captured_content = Some(MessageContent::from_parts(parts));
        Ok(end.into_assistant_message_for_tool_use().map_or(without_calls, Reply::Calls))
    }
}

/// For these two protocols genai reports an end also when the stream merely stopped.
fn is_made_up(end: &StreamEnd, kind: ConnectionKind) -> bool {
    match kind {
        ConnectionKind::Gemini => end.captured_stop_reason.is_none(),
        ConnectionKind::Ollama => end.captured_usage.is_none(),
        ConnectionKind::Openai | ConnectionKind::Anthropic => false,
    }
}

/// Providers refuse to be sent back a call whose arguments are no object.
fn with_object_arguments(call: ToolCall) -> ToolCall {
    let arguments = match call.fn_arguments {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        parsed => parsed,
    };
    ToolCall { fn_arguments: if arguments.is_object() { arguments } else { json!({}) }, ..call }
}

/// The tool calls of one step, as their fragments arrive.
#[derive(Default)]
struct Calls {
    /// OpenAI's; genai assembles those of the other protocols.
    assembled: Vec<ToolCall>,
    /// Anthropic's fragments each repeat all before them.
    last_size: usize,
}

impl Calls {
    /// Returns how many bytes are new.
    fn add(&mut self, fragment: ToolCall, kind: ConnectionKind) -> usize {
        let size = fragment.size();
        match kind {
            ConnectionKind::Openai => self.assemble(fragment),
            ConnectionKind::Anthropic => size.checked_sub(std::mem::replace(&mut self.last_size, size)).unwrap_or(size),
            ConnectionKind::Gemini | ConnectionKind::Ollama => size,
        }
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
