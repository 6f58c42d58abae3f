//! The parts of a turn, as the chat, a conversation and a trial call all show them.

use leptos::prelude::*;
use types::Json;
use types::{
    FileId, TaskId, TeamId,
    cabinet::TeamPage,
    tasks::{ArtifactView, FileView, Remark, TaskState, TaskView},
};

use crate::{
    href::{Href, href},
    ui::*,
};

pub fn state_name(state: TaskState) -> &'static str {
    match state {
        TaskState::Working => "Working",
        TaskState::InputRequired => "Needs input",
        TaskState::Completed => "Completed",
        TaskState::Failed => "Failed",
        TaskState::Canceled => "Cancelled",
        TaskState::Rejected => "Rejected",
    }
}

pub fn state_badge(state: TaskState) -> AnyView {
    let tone = match state {
        TaskState::Working => Tone::Info,
        TaskState::InputRequired | TaskState::Rejected => Tone::Warn,
        TaskState::Completed => Tone::Good,
        TaskState::Failed => Tone::Bad,
        TaskState::Canceled => Tone::Plain,
    };
    badge(tone, state_name(state))
}

pub fn message_field() -> AnyView {
    let placeholder = "Enter sends, Shift+Enter breaks the line";
    view! { <TextArea label="Message" name="text" rows=2 sends=true placeholder /> }.into_any()
}

pub fn asked(text: String) -> AnyView {
    view! { <p class="asked words">{text}</p> }.into_any()
}

/// The remarks, folded, and then the answer.
pub fn answer(remarks: &[Remark], text: &str, data: &[Json]) -> AnyView {
    view! { <div class="answer">{work(remarks)}{content(text, data)}</div> }.into_any()
}

/// A stored task's remarks, and then its artifacts by name.
pub fn artifacts(team: TeamId, task: TaskId, shown: &TaskView) -> AnyView {
    artifacts_linking(&|file| Some(href(team, TeamPage::TaskFile(task, file))), shown)
}

/// Where each of a task's files is downloaded.
pub type FileLinks<'a> = &'a dyn Fn(FileId) -> Option<Href>;

pub fn artifacts_linking(links: FileLinks, shown: &TaskView) -> AnyView {
    let artifact = |ArtifactView { id, name, description, text, data, files: held }: &ArtifactView| {
        let body = view! { {content(text, data)}{files_linking(links, held)} };
        // A lone answer needs no heading.
        if shown.artifacts.len() == 1 && description.is_none() && name.as_ref().is_none_or(|name| name == "answer") {
            return body.into_any();
        }
        let title = name.clone().unwrap_or_else(|| id.clone());
        view! {
            <section class="artifact">
                <h3>{named(title)}</h3>
                {description.clone().map(|description| view! { <p class="hint words">{description}</p> })}
                {body}
            </section>
        }
        .into_any()
    };
    let (artifacts, from_agent) =
        (shown.artifacts.iter().map(artifact).collect_view(), files_linking(links, &shown.files_from_agent));
    view! { <div class="answer">{work(&shown.remarks)}{artifacts}{from_agent}</div> }.into_any()
}

/// A file of the task `within` is a download. An address elsewhere is shown as text, since anyone may have written it.
pub fn files(within: Option<(TeamId, TaskId)>, files: &[FileView]) -> AnyView {
    files_linking(&|file| within.map(|(team, task)| href(team, TeamPage::TaskFile(task, file))), files)
}

fn files_linking(links: FileLinks, files: &[FileView]) -> AnyView {
    let file = |file: &FileView| {
        let name = named(file.name.clone().unwrap_or_else(|| "Unnamed file".into()));
        let name = match file.id.and_then(links) {
            Some(address) => view! { <a href=address download="">{name}</a> }.into_any(),
            None => name,
        };
        let size = file.bytes.map(|bytes| words::count(bytes.try_into().unwrap_or(i64::MAX), "byte"));
        let facts = Vec::from_iter([file.media_type.clone(), size, file.url.clone()].into_iter().flatten());
        view! { <li class="words">{name}{soft(facts.join(" · "))}</li> }
    };
    let items = files.iter().map(file).collect_view();
    (!files.is_empty()).then(|| view! { <ul class="files">{items}</ul> }).into_any()
}

fn work(remarks: &[Remark]) -> AnyView {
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
    work.into_any()
}

fn content(text: &str, data: &[Json]) -> AnyView {
    let data = data
        .iter()
        .map(|part| {
            view! {
                <div class="prose">
                    <pre>{part.small_tree().map_or_else(|| part.to_string(), |tree| format!("{tree:#}"))}</pre>
                </div>
            }
        })
        .collect_view();
    view! { {markdown(text)}{data} }.into_any()
}

/// How a stored task ended. A cancellation's cause says by whom, and is no fault.
pub fn ending(state: TaskState, notice: Option<String>, cause: Option<String>) -> AnyView {
    match state {
        TaskState::Canceled => view! { {notice_and_cause(notice, None)}{notice_and_cause(cause, None)} }.into_any(),
        _ => notice_and_cause(notice, cause),
    }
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

/// What a model's turn went without.
pub fn warnings(warnings: &[String]) -> AnyView {
    let notice = |warning: &String| {
        let warning = warning.clone();
        view! {
            <Notice tone=Tone::Warn>
                <p class="words">{warning}</p>
            </Notice>
        }
    };
    warnings.iter().map(notice).collect_view().into_any()
}

/// Empty for a turn that used no model.
pub fn tokens(TaskView { input_tokens, output_tokens, estimated, model, .. }: &TaskView) -> String {
    if input_tokens + output_tokens == 0 {
        return String::new();
    }
    let part = |tokens: i64, kind: &str| {
        if tokens > 0 { format!(" ({} {kind})", words::number(tokens)) } else { String::new() }
    };
    let (cached, reasoning) = (part(model.cached_tokens, "cached"), part(model.reasoning_tokens, "reasoning"));
    let estimate = if *estimated { " (estimated)" } else { "" };
    format!(
        "{} in{cached}, {} out{reasoning}{estimate}",
        words::count(*input_tokens, "token"),
        words::number(*output_tokens)
    )
}
