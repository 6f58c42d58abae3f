//! A model's calls and tools in a trace, by OpenTelemetry's conventions for generative AI.

use types::connections::ConnectionKind;

use super::{Model, tokens::Tokens};
use crate::base::trace::{KeyValue, Span, SpanKind};

pub(super) fn call(parent: &Span, model: &Model, cap: i64) -> Span {
    parent.child(SpanKind::Client, || {
        let url = model.provider.base_url();
        let provider = match model.connection.kind {
            ConnectionKind::Openai | ConnectionKind::Responses => "openai",
            ConnectionKind::Anthropic => "anthropic",
            ConnectionKind::Gemini => "gcp.gemini",
            ConnectionKind::Ollama => "ollama",
        };
        let attributes = vec![
            KeyValue::new("gen_ai.operation.name", "chat"),
            KeyValue::new("gen_ai.provider.name", provider),
            KeyValue::new("gen_ai.request.model", model.name.clone()),
            KeyValue::new("gen_ai.request.max_tokens", cap),
            KeyValue::new("server.address", url.host_str().unwrap_or_default().to_owned()),
            KeyValue::new("server.port", i64::from(url.port_or_known_default().unwrap_or_default())),
        ];
        (format!("chat {}", model.name).into(), attributes)
    })
}

pub(super) fn set_usage(call: &Span, tokens: Tokens) {
    call.set(|| {
        [
            KeyValue::new("gen_ai.usage.input_tokens", tokens.input),
            KeyValue::new("gen_ai.usage.output_tokens", tokens.output),
            KeyValue::new("gen_ai.usage.cache_read.input_tokens", tokens.cached),
            KeyValue::new("gen_ai.usage.reasoning.output_tokens", tokens.reasoning),
        ]
    });
}

/// `name` is one of ours. Any other would be text of the model's choosing.
pub(super) fn tool(parent: &Span, name: &'static str) -> Span {
    parent.child(SpanKind::Internal, || {
        let attributes =
            vec![KeyValue::new("gen_ai.operation.name", "execute_tool"), KeyValue::new("gen_ai.tool.name", name)];
        (format!("execute_tool {name}").into(), attributes)
    })
}
