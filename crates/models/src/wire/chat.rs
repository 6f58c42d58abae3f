//! OpenAI's chat completions, with what compatible servers add to them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Decoder, append, function_tools, items, mend_arguments, objects, said, text};
use crate::{
    error::ProviderError,
    quirks::Quirks,
    request::{Call, Content, ToolCall, ToolRequest},
    sink::{MOST_TOOL_CALLS, Sink, too_many_calls},
    tokens::{TokenCounts, count},
};

const STOP_REASONS: [&[&str]; 3] = [
    &["stop", "eos", "eos_token", "end_turn", "stop_sequence"],
    &["tool_calls", "function_call", "tool_use"],
    &["length", "max_tokens", "model_length"],
];
const COUNTS: [&str; 5] = [
    "/prompt_tokens",
    "/completion_tokens",
    "/total_tokens",
    "/prompt_tokens_details/cached_tokens",
    "/completion_tokens_details/reasoning_tokens",
];
/// A server that sends both has the same text in each.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

pub(super) fn body(call: &Call, quirks: &Quirks) -> Value {
    let request = call.request;
    let mut messages = vec![said("system", &*request.system)];
    for past in &request.history {
        let mut answer = said("assistant", &*past.answered);
        if quirks.needs_all_reasoning_back {
            answer["reasoning_content"] = past.reasoning.as_str().into();
        }
        messages.extend([said("user", &*past.asked), answer]);
    }
    messages.push(said("user", request.content(part)));
    for round in &request.rounds {
        messages.extend(round.request.messages.iter().cloned());
        let results = round.results();
        messages
            .extend(results.map(|(call, result)| json!({"role": "tool", "tool_call_id": call.id, "content": result})));
    }
    for message in messages.iter_mut().filter(|message| message["role"] == "assistant") {
        // DeepSeek takes an empty one for a missing one.
        if quirks.needs_all_reasoning_back && text(&message["reasoning_content"]).is_empty() {
            message["reasoning_content"] = " ".into();
        }
        if let Some(fields) = message.as_object_mut().filter(|_| quirks.refuses_reasoning_back) {
            fields.retain(|name, _| !name.starts_with("reasoning"));
        }
    }

    let mut body = json!({"model": call.model, "stream": true});
    body["messages"] = messages.into();
    if !quirks.refuses_usage {
        body["stream_options"] = json!({"include_usage": true});
    }
    if !quirks.refuses_cap {
        body[if quirks.needs_completion_cap { "max_completion_tokens" } else { "max_tokens" }] = call.cap.into();
    }
    if let Some(effort) = call.effort {
        body["reasoning_effort"] = effort.name().into();
    }
    if !call.tools.is_empty() {
        body["tools"] = function_tools(call);
        if call.answer_now {
            body["tool_choice"] = "none".into();
        }
    }
    body
}

fn part(content: &Content) -> Value {
    match content {
        Content::Text(text) => json!({"type": "text", "text": text}),
        Content::Image(file) => json!({"type": "image_url", "image_url": {"url": file.data_url()}}),
        Content::Pdf(file) => json!({"type": "file", "file": {"filename": file.name, "file_data": file.data_url()}}),
    }
}

pub(super) struct Reply {
    /// The assistant's message, as far as it has come.
    message: Value,
    details: Vec<Value>,
    /// The reasoning that came as parts of the content.
    thinking: String,
    /// Each with the index that its fragments name, if they name one.
    calls: Vec<(Option<u64>, Value)>,
    earlier_rounds: usize,
}

impl Reply {
    pub fn after_rounds(earlier_rounds: usize) -> Self {
        Self {
            message: said("assistant", ""),
            details: Vec::new(),
            thinking: String::new(),
            calls: Vec::new(),
            earlier_rounds,
        }
    }

    fn add(&mut self, delta: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let mut reasoning = "";
        for field in REASONING_FIELDS {
            if let Some(more) = delta[field].as_str() {
                append(&mut self.message[field], more);
                reasoning = if reasoning.is_empty() { more } else { reasoning };
            }
        }
        sink.reasoning(reasoning);
        for detail in objects(&delta["reasoning_details"]) {
            if reasoning.is_empty() {
                sink.reasoning(text(detail.get("text").unwrap_or(&detail["summary"])));
            }
            self.add_detail(detail, sink)?;
        }
        // Mistral sends a list of parts, with its reasoning among them.
        for part in items(&delta["content"]) {
            for thought in items(&part["thinking"]) {
                self.thinking.push_str(text(&thought["text"]));
                sink.reasoning(text(&thought["text"]));
            }
            self.add_text(text(&part["text"]), sink);
        }
        self.add_text(text(&delta["content"]), sink);
        if sink.wrote(text(&delta["refusal"])) {
            sink.decline(text(&delta["refusal"]));
        }
        if delta["extra_content"].is_object() {
            self.message["extra_content"] = sink.keep(&delta["extra_content"])?;
        }
        objects(&delta["tool_calls"]).try_for_each(|fragment| self.add_call(fragment, sink))
    }

    fn add_text(&mut self, more: &str, sink: &mut Sink) {
        append(&mut self.message["content"], more);
        sink.text(more);
    }

    /// OpenRouter streams one signed block as many details. The signature holds only for their whole text.
    fn add_detail(&mut self, detail: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let field = match text(&detail["type"]) {
            "reasoning.text" => Some("text"),
            "reasoning.summary" => Some("summary"),
            _ => None,
        };
        let is_open = |last: &&mut Value| {
            last["type"] == detail["type"] && last["index"] == detail["index"] && text(&last["signature"]).is_empty()
        };
        let Some((field, last)) = field.zip(self.details.last_mut().filter(is_open)) else {
            self.details.push(sink.keep(detail)?);
            return Ok(());
        };
        for (name, value) in detail.as_object().into_iter().flatten() {
            if name == field {
                append(&mut last[name], text(value));
            } else if !value.is_null() && last[name] != *value {
                sink.keep(&name.as_str().into())?;
                last[name] = sink.keep(value)?;
            }
        }
        Ok(())
    }

    /// Servers differ: some give no index, some the same for every call, and some repeat the id or the name.
    fn add_call(&mut self, fragment: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let (index, id, function) = (fragment["index"].as_u64(), text(&fragment["id"]), &fragment["function"]);
        let name = text(&function["name"]);
        let is_continued = |call: &Value| match text(&call["id"]) {
            _ if name.is_empty() || text(&call["function"]["name"]).is_empty() => true,
            known if !known.is_empty() && !id.is_empty() => known == id,
            _ => !text(&call["function"]["arguments"]).ends_with('}'),
        };
        let by_id = self.calls.iter().rposition(|(at, call)| *at == index && !id.is_empty() && call["id"] == id);
        let latest = self.calls.iter().rposition(|(at, _)| index.is_none() || *at == index);
        let position = match by_id.or(latest).filter(|position| is_continued(&self.calls[*position].1)) {
            Some(position) => position,
            None if self.calls.len() == MOST_TOOL_CALLS => return Err(too_many_calls()),
            None => {
                self.calls
                    .push((index, json!({"id": "", "type": "function", "function": {"name": "", "arguments": ""}})));
                self.calls.len() - 1
            }
        };
        let call = &mut self.calls[position].1;
        if text(&call["id"]).is_empty() && !id.is_empty() {
            call["id"] = sink.keep(&fragment["id"])?;
        }
        if text(&call["function"]["name"]).is_empty() && sink.wrote(name) {
            call["function"]["name"] = name.into();
        }
        let parsed = function["arguments"].is_object().then(|| function["arguments"].to_string());
        let arguments = parsed.as_deref().unwrap_or(text(&function["arguments"]));
        sink.wrote(arguments);
        append(&mut call["function"]["arguments"], arguments);
        // Such as Gemini's `extra_content`, which holds a signature.
        for (name, value) in fragment.as_object().into_iter().flatten() {
            if !value.is_null() && !matches!(name.as_str(), "index" | "id" | "type" | "function") {
                sink.keep(&name.as_str().into())?;
                call[name] = sink.keep(value)?;
            }
        }
        Ok(())
    }
}

/// A field of the type `()` must be null or missing.
#[derive(Deserialize, Default)]
#[serde(default)]
struct TextEvent<'a> {
    #[serde(borrow)]
    choices: Option<[TextChoice<'a>; 1]>,
    usage: (),
    x_groq: (),
    error: (),
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct TextChoice<'a> {
    #[serde(borrow)]
    delta: TextDelta<'a>,
    finish_reason: (),
    usage: (),
    error: (),
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct TextDelta<'a> {
    #[serde(borrow)]
    content: Cow<'a, str>,
    role: Option<&'a str>,
    refusal: (),
    tool_calls: (),
}

impl Decoder for Reply {
    fn text_event(&mut self, json: &[u8], sink: &mut Sink) -> Option<()> {
        let [choice] = serde_json::from_slice::<TextEvent>(json).ok()?.choices?;
        (!choice.delta.content.is_empty()).then(|| self.add_text(&choice.delta.content, sink))
    }

    fn event(&mut self, event: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let choice = &event["choices"][0];
        self.add(choice.get("delta").unwrap_or(&choice["message"]), sink)?;
        sink.stop_for(text(&choice["finish_reason"]), STOP_REASONS);
        for usage in [&event["usage"], &choice["usage"], &event["x_groq"]["usage"]] {
            if usage.is_object() {
                let counts = TokenCounts::read(usage, COUNTS);
                // DeepSeek's name for cached tokens.
                sink.count(TokenCounts {
                    cached: count(&usage["prompt_cache_hit_tokens"]).unwrap_or(counts.cached),
                    ..counts
                });
            }
        }
        ProviderError::reported_in(choice).map_or(Ok(()), Err)
    }

    fn tool_request(&mut self) -> ToolRequest {
        let (mut message, mut calls, mut sent_back) = (self.message.take(), Vec::new(), Vec::new());
        for (position, (_, mut call)) in self.calls.drain(..).enumerate() {
            if text(&call["id"]).is_empty() {
                // Mistral's templates take only nine letters and digits.
                call["id"] = format!("call{:02}{position:03}", self.earlier_rounds).into();
            }
            let read = ToolCall::new(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
            mend_arguments(&mut call["function"]["arguments"], &read.arguments);
            calls.push(read);
            sent_back.push(call);
        }
        message["tool_calls"] = sent_back.into();
        if !self.thinking.is_empty() {
            let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": self.thinking}]});
            let said = Some(text(&message["content"])).filter(|said| !said.is_empty());
            let said = said.map(|said| json!({"type": "text", "text": said}));
            message["content"] = [thinking].into_iter().chain(said).collect();
        }
        if !self.details.is_empty() {
            message["reasoning_details"] = std::mem::take(&mut self.details).into();
        }
        ToolRequest { messages: vec![message], calls }
    }
}
