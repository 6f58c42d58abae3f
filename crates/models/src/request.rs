//! What a model is sent.

use genai::chat::{ChatMessage, ChatRequest, ToolResponse};
use serde_json::Value;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema of its arguments.
    pub schema: Value,
}

pub struct ToolCall<'a> {
    pub name: &'a str,
    /// Always an object.
    pub arguments: &'a Value,
}

/// A message in which the model calls tools. It is sent back with their results.
pub struct ToolRequest(pub(crate) ChatMessage);

impl ToolRequest {
    pub fn calls(&self) -> Vec<ToolCall<'_>> {
        let calls = self.0.content.tool_calls().into_iter();
        calls.map(|call| ToolCall { name: &call.fn_name, arguments: &call.fn_arguments }).collect()
    }
}

/// The messages of one turn. They grow with each round of tool calls.
pub struct Request {
    pub(crate) chat: ChatRequest,
}

impl Request {
    pub fn new(system: String) -> Self {
        Self { chat: ChatRequest::default().with_system(system) }
    }

    pub fn add_user_message(&mut self, text: String) {
        self.chat.messages.push(ChatMessage::user(text));
    }

    pub fn add_assistant_message(&mut self, text: String) {
        self.chat.messages.push(ChatMessage::assistant(text));
    }

    /// `results` are in the order of [`ToolRequest::calls`].
    pub fn add_tool_results(&mut self, ToolRequest(message): ToolRequest, results: Vec<String>) {
        let calls = message.content.tool_calls().into_iter().zip(results);
        let results: Vec<_> = calls.map(|(call, result)| ToolResponse::from_tool_call(call, result)).collect();
        self.chat.messages.extend([message, results.into()]);
    }

    /// The bytes of text that are sent, together with `tools`.
    pub fn size(&self, tools: &[Tool]) -> usize {
        let messages = self.chat.messages.iter().map(ChatMessage::size);
        let tools = tools.iter().map(|tool| tool.declaration().size());
        self.chat.system.iter().map(String::len).chain(messages).chain(tools).sum()
    }
}

impl Tool {
    pub(crate) fn declaration(&self) -> genai::chat::Tool {
        genai::chat::Tool::new(self.name).with_description(self.description).with_schema(self.schema.clone())
    }
}
