//! A task as its team sees it.

use a2a::Role;
use types::{
    conversations::{FollowUp, Task},
    tasks::Remark,
};

use crate::turns::{Record, spelled_out};

/// What a task keeps in a list.
const LISTED_BYTES: usize = 2_000;
const LISTED_ITEMS: usize = 10;

pub(super) fn whole(record: Record) -> Task {
    let mut messages = record
        .history
        .iter()
        .map(|message| FollowUp { from_agent: message.role == Role::Agent, text: spelled_out(message) });
    Task {
        id: record.id,
        conversation: record.conversation,
        thread: record.context_id,
        state: record.state,
        question: messages.next().map(|opening| opening.text).unwrap_or_default(),
        follow_ups: messages.collect(),
        answer: record.answer,
        data: record.data,
        remarks: record.remarks,
        notice: record.notice,
        cause: record.cause,
        input_tokens: record.usage.input_tokens,
        output_tokens: record.usage.output_tokens,
        estimated: record.usage.estimated,
        cost: record.usage.cost,
        created_at: record.created_at,
        updated_at: record.updated_at,
        clipped: false,
    }
}

pub(super) fn clipped(mut task: Task) -> Task {
    let items = |task: &Task| task.follow_ups.len() + task.remarks.len() + task.data.len();
    let all_items = items(&task);
    task.follow_ups.truncate(LISTED_ITEMS);
    task.remarks.truncate(LISTED_ITEMS);
    task.data.truncate(LISTED_ITEMS);
    task.data.retain(|part| part.to_string().len() <= LISTED_BYTES);
    task.clipped = items(&task) < all_items;

    let follow_ups = task.follow_ups.iter_mut().map(|message| &mut message.text);
    let remarks = task.remarks.iter_mut().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text);
    for text in
        [&mut task.question, &mut task.answer].into_iter().chain(&mut task.notice).chain(follow_ups).chain(remarks)
    {
        task.clipped |= text.len() > LISTED_BYTES;
        text.truncate(text.floor_char_boundary(LISTED_BYTES));
    }
    task
}

/// `wanted` is in lower case.
pub(super) fn mentions(task: &Task, wanted: &str) -> bool {
    let follow_ups = task.follow_ups.iter().map(|message| &message.text);
    let texts = [&task.question, &task.answer, &task.thread].into_iter().chain(&task.notice).chain(&task.cause);
    texts.chain(follow_ups).any(|text| text.to_lowercase().contains(wanted))
}
