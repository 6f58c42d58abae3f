//! OpenAI's Responses API, with nothing stored at the provider.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Decoder, history, items, mend_arguments, objects, said, text};
use crate::{
    error::ProviderError,
    quirks::Quirks,
    request::{Call, Content, Effort, ToolCall, ToolRequest},
    sink::Sink,
    tokens::TokenCounts,
};

const STOP_REASONS: [&[&str]; 3] = [&["completed"], &[], &["max_output_tokens", "max_tokens"]];
const COUNTS: [&str; 5] = [
    "/input_tokens",
    "/output_tokens",
    "/total_tokens",
    "/input_tokens_details/cached_tokens",
    "/output_tokens_details/reasoning_tokens",
];

pub(super) fn body(call: &Call, quirks: &Quirks) -> Value {
    let request = call.request;
    // As `instructions`, the system prompt would be repeated in three events of the reply.
    let mut input = vec![said("system", &*request.system)];
    input.extend(history(call));
    input.push(said("user", request.content(part)));
    input.iter_mut().for_each(|message| message["type"] = "message".into());
    for round in &request.rounds {
        input.extend(round.request.messages.iter().cloned());
        for (call, result) in round.results() {
            input.push(json!({"type": "function_call_output", "call_id": call.id, "output": result}));
        }
    }

    let mut body = json!({"model": call.model, "stream": true, "store": false});
    body["input"] = input.into();
    if !quirks.refuses_cap {
        body["max_output_tokens"] = call.cap.into();
    }
    if !quirks.refuses_encrypted_reasoning {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = call.effort {
        body["reasoning"]["effort"] = effort.name().into();
    }
    if !quirks.refuses_summaries && call.effort != Some(Effort::None) {
        body["reasoning"]["summary"] = "auto".into();
    }
    if !call.tools.is_empty() {
        let tools = call.tools.iter().map(|tool| {
            let mut tool = tool.declaration("parameters");
            // Left out, `strict` makes every argument a required one.
            (tool["type"], tool["strict"]) = ("function".into(), false.into());
            tool
        });
        body["tools"] = tools.collect();
        if call.answer_now {
            body["tool_choice"] = "none".into();
        }
    }
    body
}

fn part(content: &Content) -> Value {
    match content {
        Content::Text(text) => json!({"type": "input_text", "text": text}),
        Content::Image(file) => json!({"type": "input_image", "image_url": file.data_url(), "detail": "auto"}),
        Content::Pdf(file) => json!({"type": "input_file", "filename": file.name, "file_data": file.data_url()}),
    }
}

#[derive(Default)]
pub(super) struct Reply {
    output: Vec<Value>,
    has_text: bool,
    has_reasoning: bool,
}

impl Reply {
    fn add_text(&mut self, more: &str, sink: &mut Sink) {
        self.has_text = true;
        sink.text(more);
    }

    fn end(&mut self, response: &Value, status: &str, sink: &mut Sink) -> Result<(), ProviderError> {
        // Not every server repeats the items here.
        if !items(&response["output"]).is_empty() {
            self.output = objects(&response["output"]).map(|item| sink.keep(item)).collect::<Result<_, _>>()?;
        }
        for item in &self.output {
            for part in items(&item["summary"]).iter().chain(items(&item["content"])) {
                match text(&part["type"]) {
                    "output_text" if !self.has_text => sink.text(text(&part["text"])),
                    "summary_text" | "reasoning_text" if !self.has_reasoning => sink.reasoning(text(&part["text"])),
                    "refusal" => sink.decline(text(&part["refusal"])),
                    _ => {}
                }
            }
        }
        sink.count(TokenCounts::read(&response["usage"], COUNTS));
        let reason = response["incomplete_details"]["reason"].as_str().or(response["status"].as_str());
        sink.stop_for(reason.unwrap_or(status), STOP_REASONS);
        if self.output.iter().rfind(|item| item["type"] == "message").is_some_and(|last| last["phase"] == "commentary")
        {
            sink.pause();
        }
        sink.is_over = true;
        ProviderError::reported_in(response).map_or(Ok(()), Err)
    }
}

#[derive(Deserialize)]
struct TextEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    delta: Cow<'a, str>,
}

impl Decoder for Reply {
    fn text_event(&mut self, json: &[u8], sink: &mut Sink) -> Option<()> {
        let event: TextEvent = serde_json::from_slice(json).ok()?;
        (event.r#type == "response.output_text.delta").then(|| self.add_text(&event.delta, sink))
    }

    fn event(&mut self, event: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        let delta = text(&event["delta"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" => self.add_text(delta, sink),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.has_reasoning = true;
                sink.reasoning(delta);
            }
            "output_item.added" if self.has_text && event["item"]["type"] == "message" => sink.text("\n\n"),
            "reasoning_summary_part.added" if self.has_reasoning => sink.reasoning("\n\n"),
            "function_call_arguments.delta" | "refusal.delta" => _ = sink.wrote(delta),
            "output_item.done" if event["item"].is_object() => self.output.push(sink.keep(&event["item"])?),
            status @ ("completed" | "incomplete" | "failed" | "cancelled") => {
                self.end(&event["response"], status, sink)?
            }
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, reply: &Value, sink: &mut Sink) -> Result<(), ProviderError> {
        self.end(reply, "", sink)
    }

    fn tool_request(&mut self) -> ToolRequest {
        let (mut messages, mut calls) = (std::mem::take(&mut self.output), Vec::new());
        // The provider would look for a bare id among the items that it was told not to store.
        messages.retain(|item| {
            item["type"] != "reasoning" || item["encrypted_content"].is_string() || !items(&item["content"]).is_empty()
        });
        for item in messages.iter_mut().filter(|item| item["type"] == "function_call") {
            let read = ToolCall::new(&item["call_id"], &item["name"], &item["arguments"]);
            mend_arguments(&mut item["arguments"], &read.arguments);
            calls.push(read);
        }
        ToolRequest { messages, calls }
    }
}
