//! What a turn tells the metrics and the trace.

use std::time::Duration;

use http::HeaderMap;
use types::tasks::TaskState;

use crate::{
    base::trace::{KeyValue, Span},
    engines::{Ending, Failure, Usage},
    publishing::access::Caller,
    tasks::{ConversationKey, TaskError, TaskRecord},
};

/// The span of one message, which lasts until its turn has ended.
pub(super) fn message_span(caller: &Caller, headers: &HeaderMap) -> Span {
    Span::serving(headers, || {
        let agent = &caller.snapshot().agent;
        let attributes = vec![
            KeyValue::new("gen_ai.operation.name", "invoke_agent"),
            KeyValue::new("gen_ai.provider.name", "doorplate"),
            KeyValue::new("gen_ai.agent.id", agent.id.to_string()),
            KeyValue::new("gen_ai.agent.name", agent.name.clone()),
            KeyValue::new("doorplate.team.id", agent.team_id.to_string()),
            KeyValue::new("doorplate.caller.id", caller.id().to_string()),
            KeyValue::new("doorplate.channel", caller.channel_name()),
        ];
        (format!("invoke_agent {}", agent.name).into(), attributes)
    })
}

/// For a message that started no turn.
pub(super) fn refusal(span: &Span, refusal: &TaskError) {
    match refusal {
        TaskError::Limited { refusal, .. } => span.fail("limited", || refusal.clone()),
        TaskError::Failed(error) => span.fail("unavailable", || error.to_string()),
        // Its text quotes the message's media types.
        TaskError::Unsupported(_) => span.fail("invalid", || "The card excludes a media type.".into()),
        _ => span.fail("invalid", || refusal.to_string()),
    }
}

pub(super) fn failure(span: &Span, ending: &Result<Ending, Failure>) {
    if let Err(failure) = ending {
        span.fail("failed", || failure.gist().into());
    }
}

/// One turn's figures.
pub(super) struct Ended<'a> {
    pub task: &'a TaskRecord,
    pub spent: Usage,
    pub took: Duration,
}

pub(super) fn ending(span: &Span, conversation: ConversationKey, channel: &'static str, ended: Ended) {
    let Ended { task, spent, took } = ended;
    let state = match task.state {
        TaskState::Completed => "completed",
        TaskState::Failed => "failed",
        TaskState::Canceled => "canceled",
        TaskState::Rejected => "rejected",
        TaskState::Working | TaskState::InputRequired => "input_required",
    };
    let agent = || conversation.agent.to_string();
    if let tokens @ 1.. = (spent.input_tokens + spent.output_tokens).unsigned_abs() {
        metrics::counter!("doorplate_tokens_total", "agent" => agent(), "channel" => channel).increment(tokens);
    }
    metrics::histogram!("doorplate_turn_seconds", "state" => state, "agent" => agent(), "channel" => channel)
        .record(took);
    span.set(|| {
        [
            KeyValue::new("doorplate.task.id", task.id.to_string()),
            KeyValue::new("doorplate.task.state", state),
            // A caller can put any text in a thread's id, so only one in the form of ours is shown.
            KeyValue::new("gen_ai.conversation.id", task.context_id.parse().unwrap_or(conversation.id.0).to_string()),
        ]
    });
}
