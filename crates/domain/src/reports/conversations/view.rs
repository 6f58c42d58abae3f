//! A task as its team sees it.

use a2a::{Role, parts_to_text};
use serde_json::Value;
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
        text: parts_to_text(&message.parts, Value::to_string).into_owned(),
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
    let items = |task: &Task| task.follow_ups.len() + task.view.remarks.len() + task.view.data.len();
    let all_items = items(&task);
    task.follow_ups.truncate(LISTED_ITEMS);
    task.view.remarks.truncate(LISTED_ITEMS);
    task.view.data.truncate(LISTED_ITEMS);
    task.view.data.retain(|part| part.to_string().len() <= LISTED_BYTES);
    task.clipped = items(&task) < all_items;

    let follow_ups = task.follow_ups.iter_mut().map(|message| &mut message.text);
    let remarks = task.view.remarks.iter_mut().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text);
    for text in [&mut task.question, &mut task.view.answer]
        .into_iter()
        .chain(&mut task.view.notice)
        .chain(follow_ups)
        .chain(remarks)
    {
        task.clipped |= text.len() > LISTED_BYTES;
        text.truncate(text.floor_char_boundary(LISTED_BYTES));
    }
    task
}

/// `wanted` is in lower case.
pub(super) fn mentions(task: &Task, wanted: &str) -> bool {
    let follow_ups = task.follow_ups.iter().map(|message| &message.text);
    let texts = [&task.question, &task.view.answer, &task.view.thread]
        .into_iter()
        .chain(&task.view.notice)
        .chain(&task.view.cause);
    texts.chain(follow_ups).any(|text| text.to_lowercase().contains(wanted))
}
