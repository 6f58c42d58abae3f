//! Anthropic's Messages API.

use std::{borrow::Cow, collections::BTreeMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Decoder, append, history, objects, said, text};
use crate::{
    error::ProviderError,
    quirks::Quirks,
    request::{Call, Content, Effort, File, ToolCall, ToolRequest},
    sink::Sink,
    tokens::{TokenCounts, count},
};

const STOP_REASONS: [&[&str]; 3] = [&["end_turn", "stop_sequence"], &["tool_use"], &["max_tokens"]];
const LOWEST_THINKING_BUDGET: u32 = 1_024;

pub(super) fn body(call: &Call, quirks: &Quirks) -> Value {
    let request = call.request;
    let mut messages: Vec<Value> = history(call).collect();
    messages.push(said("user", request.content(part)));
    for round in &request.rounds {
        messages.extend(round.request.messages.iter().cloned());
        let results = round.results();
        let results =
            results.map(|(call, result)| json!({"type": "tool_result", "tool_use_id": call.id, "content": result}));
        messages.push(said("user", results.collect::<Value>()));
    }

    let mut body = json!({"model": call.model, "stream": true, "max_tokens": call.cap, "system": request.system});
    body["messages"] = messages.into();
    match call.effort {
        None => {}
        Some(Effort::None) => body["thinking"] = json!({"type": "disabled"}),
        Some(effort) if quirks.needs_thinking_budget => {
            if let tokens @ LOWEST_THINKING_BUDGET.. = effort.budget(call.cap) {
                body["thinking"] = json!({"type": "enabled", "budget_tokens": tokens});
            }
        }
        Some(effort) => {
            body["thinking"]["type"] = "adaptive".into();
            if !quirks.refuses_summaries {
                body["thinking"]["display"] = "summarized".into();
            }
            body["output_config"]["effort"] = if effort == Effort::Minimal { "low" } else { effort.name() }.into();
        }
    }
    if !call.tools.is_empty() {
        body["tools"] = call.tools.iter().map(|tool| tool.declaration("input_schema")).collect();
        if call.answer_now {
            body["tool_choice"] = json!({"type": "none"});
        }
    }
    body
}

fn part(content: &Content) -> Value {
    let source = |file: &File| json!({"type": "base64", "media_type": file.media_type, "data": file.base64()});
    match content {
        Content::Text(text) => json!({"type": "text", "text": text}),
        Content::Image(file) => json!({"type": "image", "source": source(file)}),
        Content::Pdf(file) => json!({"type": "document", "source": source(file), "title": file.name}),
    }
}

/// The content blocks by their index.
#[derive(Default)]
pub(super) struct Reply(BTreeMap<u64, Value>);

impl Reply {
    fn start_block(&mut self, index: u64, block: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        sink.reasoning(text(&block["thinking"]));
        sink.text(text(&block["text"]));
        sink.wrote(text(&block["name"]));
        self.0.insert(index, sink.keep(block)?);
        Ok(())
    }

    fn add_delta(&mut self, index: u64, delta: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let (kind, field, into) = match text(&delta["type"]) {
            "text_delta" => ("text", "text", "text"),
            "thinking_delta" => ("thinking", "thinking", "thinking"),
            "signature_delta" => ("thinking", "signature", "signature"),
            "input_json_delta" => ("tool_use", "partial_json", "input"),
            _ => return Ok(()),
        };
        let more = text(&delta[field]);
        match field {
            "text" => sink.text(more),
            "thinking" => sink.reasoning(more),
            "signature" => _ = sink.keep(&delta[field])?,
            _ => _ = sink.wrote(more),
        }
        if !self.0.contains_key(&index) {
            self.start_block(index, &json!({"type": kind}), sink)?;
        }
        if let Some(block) = self.0.get_mut(&index).filter(|_| !more.is_empty()) {
            append(&mut block[into], more);
        }
        Ok(())
    }
}

/// `input_tokens` leaves out what was read from the cache or written to it.
fn counts(usage: &Value) -> TokenCounts {
    let [fresh, written, cached] =
        ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(|field| count(&usage[field]));
    TokenCounts {
        input: [fresh, written, cached].into_iter().flatten().reduce(|sum, more| sum + more),
        output: count(&usage["output_tokens"]),
        cached: cached.unwrap_or(0),
        reasoning: count(&usage["output_tokens_details"]["thinking_tokens"]).unwrap_or(0),
    }
}

fn stop(message: &Value, sink: &mut Sink) {
    match text(&message["stop_reason"]) {
        "refusal" => sink.decline(message["stop_details"]["explanation"].as_str().unwrap_or("it gave no reason")),
        reason => sink.stop_for(reason, STOP_REASONS),
    }
}

#[derive(Deserialize)]
struct TextEvent<'a> {
    r#type: &'a str,
    index: u64,
    delta: TextDelta<'a>,
}

#[derive(Deserialize)]
struct TextDelta<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

impl Decoder for Reply {
    fn text_event(&mut self, json: &[u8], sink: &mut Sink) -> Option<()> {
        let TextEvent { r#type, index, delta } = serde_json::from_slice(json).ok()?;
        let is_text = (r#type, delta.r#type) == ("content_block_delta", "text_delta");
        append(&mut self.0.get_mut(&index).filter(|_| is_text)?["text"], &delta.text);
        sink.text(&delta.text);
        Some(())
    }

    fn event(&mut self, event: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let index = event["index"].as_u64().unwrap_or(0);
        match text(&event["type"]) {
            // Its count of the output is a placeholder.
            "message_start" => sink.count(TokenCounts { output: None, ..counts(&event["message"]["usage"]) }),
            "content_block_start" if event["content_block"].is_object() => {
                self.start_block(index, &event["content_block"], sink)?;
            }
            "content_block_delta" => self.add_delta(index, &event["delta"], sink)?,
            "message_delta" => {
                // Some servers repeat `input_tokens` here without the counts of the cache.
                let counts = counts(&event["usage"]);
                sink.count(TokenCounts { input: counts.input.max(sink.counts().input), ..counts });
                stop(&event["delta"], sink);
            }
            "message_stop" => sink.is_over = true,
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, reply: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        (0..).zip(objects(&reply["content"])).try_for_each(|(index, block)| self.start_block(index, block, sink))?;
        sink.count(counts(&reply["usage"]));
        stop(reply, sink);
        Ok(())
    }

    fn tool_request(&mut self) -> ToolRequest {
        let (mut blocks, mut calls): (Vec<Value>, _) =
            (std::mem::take(&mut self.0).into_values().collect(), Vec::new());
        // The API sends empty text blocks, and refuses to be sent one.
        blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).is_empty());
        for block in blocks.iter_mut().filter(|block| block["type"] == "tool_use") {
            let read = ToolCall::new(&block["id"], &block["name"], &block["input"]);
            block["input"] = read.arguments.clone();
            calls.push(read);
        }
        ToolRequest { messages: vec![said("assistant", blocks)], calls }
    }
}
