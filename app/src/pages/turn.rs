//! The parts of a turn, as the chat, a conversation and a trial call all show them.

use leptos::prelude::*;
use serde_json::Value;
use types::tasks::{Remark, TaskState};

use crate::ui::*;

pub fn state_name(state: TaskState) -> &'static str {
    match state {
        TaskState::Working => "Working",
        TaskState::InputRequired => "Needs input",
        TaskState::Completed => "Completed",
        TaskState::Failed => "Failed",
        TaskState::Canceled => "Cancelled",
    }
}

pub fn state_badge(state: TaskState) -> AnyView {
    let tone = match state {
        TaskState::Working => Tone::Info,
        TaskState::InputRequired => Tone::Warn,
        TaskState::Completed => Tone::Good,
        TaskState::Failed => Tone::Bad,
        TaskState::Canceled => Tone::Plain,
    };
    badge(tone, state_name(state))
}

pub fn asked(text: String) -> AnyView {
    view! { <p class="asked words">{text}</p> }.into_any()
}

/// The remarks, folded, and then the answer.
pub fn answer(remarks: &[Remark], text: &str, data: &[Value]) -> AnyView {
    let remark = |remark: &Remark| match remark {
        Remark::Reasoning { text } => view! { <li class="words">{text.clone()}</li> }.into_any(),
        Remark::Tool { name } => view! { <li>"Used "<code>{name.clone()}</code></li> }.into_any(),
    };
    let work = (!remarks.is_empty()).then(|| {
        let summary = format!("Reasoning and steps ({})", remarks.len());
        let remarks = remarks.iter().map(remark).collect_view();
        view! {
            <details class="work">
                <summary>{summary}</summary>
                <ol>{remarks}</ol>
            </details>
        }
    });
    let data = data
        .iter()
        .map(|part| {
            view! {
                <div class="prose">
                    <pre>{format!("{part:#}")}</pre>
                </div>
            }
        })
        .collect_view();
    view! { <div class="answer">{work}{markdown(text)}{data}</div> }.into_any()
}

/// What the caller was told beside the answer, and for a failure what only the team is told.
pub fn notice_and_cause(notice: Option<String>, cause: Option<String>) -> AnyView {
    match (notice, cause) {
        (told, Some(cause)) => view! {
            <Notice tone=Tone::Bad>
                <p class="words">
                    <strong>"Cause: "</strong>
                    {cause}
                </p>
                {told.map(|told| view! { <p class="hint">"A partner is told only: "<bdi>{told}</bdi></p> })}
            </Notice>
        }
        .into_any(),
        (told, None) => told
            .map(|told| {
                view! {
                    <Notice tone=Tone::Plain>
                        <p class="words">{told}</p>
                    </Notice>
                }
            })
            .into_any(),
    }
}

/// Empty for a turn that used no model.
pub fn tokens(input: i64, output: i64, estimated: bool) -> String {
    if input + output == 0 {
        return String::new();
    }
    let estimate = if estimated { " (estimated)" } else { "" };
    format!("{} in, {} out{estimate}", words::count(input, "token"), words::number(output))
}
