//! A provider's reply, as events that are the same for every protocol.

use std::collections::VecDeque;

use futures::StreamExt;
use genai::chat::{ChatStream, ChatStreamEvent, ContentPart, MessageContent, StopReason, StreamEnd};

use crate::{
    error::ProviderError,
    protocol::Protocol,
    request::ToolRequest,
    think::{Section, Splitter},
    tool_calls::Assembler,
};

pub enum Event {
    /// The model wrote this many more bytes of answer, reasoning or tool calls. It comes before their other events.
    Received(usize),
    /// The next piece of the answer, never empty. White space ahead of the first is dropped.
    Text(String),
    Reasoning(String),
    End(Box<End>),
}

pub struct End {
    pub tokens: TokenCounts,
    /// The tools that the model called, if any, or the error if it stopped before it had finished.
    pub outcome: Result<Option<ToolRequest>, ProviderError>,
}

/// None where the provider gave no count.
#[derive(Clone, Copy, Default)]
pub struct TokenCounts {
    pub input: Option<i64>,
    pub output: Option<i64>,
}

pub struct ReplyStream {
    stream: ChatStream,
    protocol: Protocol,
    splitter: Splitter,
    calls: Assembler,
    ready: ReadyEvents,
}

#[derive(Default)]
struct ReadyEvents {
    events: VecDeque<Event>,
    /// The answer so far, which goes back to the model if it then calls tools.
    answer: String,
}

impl ReplyStream {
    pub(crate) fn new(stream: ChatStream, protocol: Protocol) -> Self {
        Self { stream, protocol, splitter: Splitter::default(), calls: Assembler::default(), ready: Default::default() }
    }

    /// The last event is [`Event::End`]. A stream that stops before it is an error.
    pub async fn next(&mut self) -> Result<Event, ProviderError> {
        loop {
            if let Some(event) = self.ready.events.pop_front() {
                return Ok(event);
            }
            match self.stream.next().await.ok_or(ProviderError::Cut)?? {
                ChatStreamEvent::Chunk(chunk) => {
                    self.ready.events.push_back(Event::Received(chunk.content.len()));
                    self.splitter.push(&chunk.content, |section, text| self.ready.add(section, text));
                }
                ChatStreamEvent::ReasoningChunk(chunk) => {
                    self.ready.events.push_back(Event::Received(chunk.content.len()));
                    self.ready.add(Section::Reasoning, &chunk.content);
                }
                ChatStreamEvent::ToolCallChunk(chunk) => {
                    return Ok(Event::Received(self.calls.add(chunk.tool_call, self.protocol)));
                }
                ChatStreamEvent::End(end) if self.is_real(&end) => self.finish(end),
                _ => {}
            }
        }
    }

    /// For two protocols genai reports an end also when the stream merely stopped.
    fn is_real(&self, end: &StreamEnd) -> bool {
        match self.protocol {
            Protocol::Gemini => end.captured_stop_reason.is_some(),
            Protocol::Ollama => end.captured_usage.is_some(),
            Protocol::Openai | Protocol::Anthropic => true,
        }
    }

    fn finish(&mut self, mut end: StreamEnd) {
        std::mem::take(&mut self.splitter).finish(|section, text| self.ready.add(section, text));
        let usage = end.captured_usage.take().unwrap_or_default();
        // Servers that do not count say zero.
        let counted = |tokens: Option<i32>| tokens.filter(|&tokens| tokens > 0).map(i64::from);
        let tokens = TokenCounts { input: counted(usage.prompt_tokens), output: counted(usage.completion_tokens) };
        let outcome = match end.captured_stop_reason {
            Some(StopReason::MaxTokens(reason) | StopReason::ContentFilter(reason)) => {
                Err(ProviderError::Stopped(reason))
            }
            _ => Ok(self.tool_request(end)),
        };
        self.ready.events.push_back(Event::End(Box::new(End { tokens, outcome })));
    }

    fn tool_request(&mut self, mut end: StreamEnd) -> Option<ToolRequest> {
        // Signed reasoning has to go back as it came, ahead of the rest.
        let captured = end.captured_content.take().unwrap_or_default();
        let (calls, mut parts): (Vec<_>, Vec<_>) = captured.into_iter().partition(ContentPart::is_tool_call);
        let answer = std::mem::take(&mut self.ready.answer);
        parts.extend((!answer.is_empty()).then_some(ContentPart::Text(answer)));
        let calls = std::mem::take(&mut self.calls).finish(calls.into_iter().filter_map(ContentPart::into_tool_call));
        parts.extend(calls.map(ContentPart::ToolCall));
        end.captured_content = Some(MessageContent::from_parts(parts));
        end.into_assistant_message_for_tool_use().map(ToolRequest)
    }
}

impl ReadyEvents {
    fn add(&mut self, section: Section, text: &str) {
        let text = if section == Section::Answer && self.answer.is_empty() { text.trim_start() } else { text };
        match section {
            _ if text.is_empty() => {}
            Section::Reasoning => self.events.push_back(Event::Reasoning(text.into())),
            Section::Answer => {
                self.answer.push_str(text);
                self.events.push_back(Event::Text(text.into()));
            }
        }
    }
}
