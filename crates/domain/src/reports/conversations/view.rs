//! A task as its team sees it.

use std::borrow::Cow;

use a2a::{Json, Role, plain::parts_to_text};
use types::{
    conversations::{FollowUp, Task},
    tasks::Remark,
};

use crate::tasks::TaskRecord;

/// What a task keeps in a list.
const LISTED_BYTES: usize = 2_000;
const LISTED_ITEMS: usize = 10;

pub(super) fn whole(record: TaskRecord) -> Task {
    let mut messages = record.history.iter().map(|message| FollowUp {
        from_agent: message.role == Role::Agent,
        text: parts_to_text(&message.parts).into_owned(),
    });
    Task {
        id: record.id,
        conversation: record.conversation,
        question: messages.next().map(|opening| opening.text).unwrap_or_default(),
        follow_ups: messages.collect(),
        cost: record.usage.cost,
        updated_at: record.updated_at,
        clipped: false,
        view: record.into_view(),
    }
}

pub(super) fn clipped(mut task: Task) -> Task {
    let view = &mut task.view;
    let mut clipped = clip_list(&mut task.follow_ups) | clip_list(&mut view.remarks) | clip_list(&mut view.artifacts);
    clipped |=
        clip_data(&mut view.data) | clip_list(&mut view.files_from_caller) | clip_list(&mut view.files_from_agent);
    let mut texts = vec![&mut task.question, &mut view.answer];
    texts.extend(&mut view.notice);
    texts.extend(task.follow_ups.iter_mut().map(|message| &mut message.text));
    texts.extend(view.remarks.iter_mut().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text));
    for artifact in &mut view.artifacts {
        clipped |= clip_data(&mut artifact.data) | clip_list(&mut artifact.files);
        texts.extend([&mut artifact.text].into_iter().chain(&mut artifact.description));
    }
    for text in texts {
        clipped |= text.len() > LISTED_BYTES;
        text.truncate(text.floor_char_boundary(LISTED_BYTES));
    }
    Task { clipped, ..task }
}

/// Says whether it left anything out.
fn clip_list<T>(items: &mut Vec<T>) -> bool {
    items.drain(items.len().min(LISTED_ITEMS)..).count() > 0
}

fn clip_data(data: &mut Vec<Json>) -> bool {
    clip_list(data) | (data.extract_if(.., |part| part.as_str().len() > LISTED_BYTES).count() > 0)
}

/// `wanted` is in lower case.
pub(super) fn mentions(task: &Task, wanted: &str) -> bool {
    texts(task).chain([task.view.thread.as_str().into()]).any(|text| text.to_lowercase().contains(wanted))
}

/// What a search looks at.
pub(super) fn texts(task: &Task) -> impl Iterator<Item = Cow<'_, str>> {
    let view = &task.view;
    let said = [&task.question, &view.answer].into_iter().chain(task.follow_ups.iter().map(|message| &message.text));
    let file_names = view.files().filter_map(|file| file.name.as_ref());
    let texts = said.chain(&view.notice).chain(&view.cause).chain(file_names).map(Cow::from);
    texts.chain(view.data.iter().flat_map(|data| data.view().strings()))
}
