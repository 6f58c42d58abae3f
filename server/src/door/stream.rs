//! A task as Server-Sent Events. Whatever is ready together leaves in one write.

use a2a::{
    Message, Part, PartRef, Role, Status, TaskState,
    wire::{EventWriter, ReplyTo},
};
use axum::response::Response;
use domain::tasks::{ANSWER_ARTIFACT, Follower, TaskRecord, Update, data_artifact};
use futures::{FutureExt, stream};
use types::{Timestamp, tasks::Remark};

use super::{
    access::WatchedAccess,
    reply::{self, EVENTS, ErrorReply, KEEP_ALIVE},
};

pub fn reply(
    access: WatchedAccess,
    mut follower: Follower,
    to: &ReplyTo,
    history_length: Option<u32>,
    closes_whole: bool,
) -> Response {
    let mut task = follower.opening();
    task.keep_history(history_length);
    let events = EventWriter::new(to, &task.id, &task.context_id);
    let mut first = Vec::with_capacity(8192);
    events.task(&mut first, &task);
    if task.status.state == TaskState::Submitted {
        events.status(&mut first, &Status { state: TaskState::Working, ..task.status }, false);
    }
    let has_text = task.artifacts.iter().any(|artifact| artifact.artifact_id == ANSWER_ARTIFACT);
    let frames = Frames { events, task_id: task.id, context_id: task.context_id, has_text, closes_whole };
    let mut relay = Relay { access, follower, frames, to: to.clone(), is_over: false };
    relay.write_ready(&mut first);
    let chunks = stream::unfold((relay, Some(first)), async |(mut relay, first)| {
        let chunk = match first {
            Some(first) => first,
            None if relay.is_over => return None,
            None => relay.next_chunk().await,
        };
        Some((chunk, (relay, None)))
    });
    reply::unbuffered(EVENTS, chunks)
}

struct Relay {
    access: WatchedAccess,
    follower: Follower,
    frames: Frames,
    to: ReplyTo,
    is_over: bool,
}

impl Relay {
    async fn next_chunk(&mut self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut keep_alive = std::pin::pin!(tokio::time::sleep(KEEP_ALIVE).fuse());
        while out.is_empty() {
            tokio::select! {
                biased;
                refusal = self.access.ended() => self.fail(&mut out, refusal.into()),
                () = &mut keep_alive => out.extend_from_slice(EventWriter::KEEP_ALIVE),
                () = self.follower.changed() => self.write_ready(&mut out),
            }
        }
        out
    }

    fn write_ready(&mut self, out: &mut Vec<u8>) {
        match self.follower.read(self.access.partner.sees_remarks(), |update| self.frames.write(out, update)) {
            Ok(has_ended) => self.is_over = has_ended,
            Err(error) => self.fail(out, error.into()),
        }
    }

    fn fail(&mut self, out: &mut Vec<u8>, error: ErrorReply) {
        self.to.error_event(out, &error.error);
        self.is_over = true;
    }
}

struct Frames {
    events: EventWriter,
    task_id: String,
    context_id: String,
    /// Whether the reader already holds the answer's artifact.
    has_text: bool,
    /// See [`super::adk`].
    closes_whole: bool,
}

impl Frames {
    fn write(&mut self, out: &mut Vec<u8>, update: Update) {
        match update {
            Update::Piece(text) => {
                if self.closes_whole && !self.has_text {
                    self.text(out, "", false);
                }
                self.text(out, text, false);
            }
            Update::Data(index, data) => {
                self.events.artifact(out, &data_artifact(index), PartRef::Data(data), false, true);
            }
            Update::Remark(remark) => self.remark(out, &remark),
            Update::Ended(record) => self.ending(out, record),
        }
    }

    fn text(&mut self, out: &mut Vec<u8>, text: &str, is_last: bool) {
        self.events.artifact(out, ANSWER_ARTIFACT, PartRef::Text(text), self.has_text, is_last);
        self.has_text = true;
    }

    /// A data part of a working status is the one place that no stock client folds into the answer.
    fn remark(&self, out: &mut Vec<u8>, remark: &Remark) {
        let parts = vec![Part::data(serde_json::json!(remark))];
        let message = Message {
            task_id: Some(self.task_id.clone()),
            context_id: Some(self.context_id.clone()),
            ..Message::new(uuid::Uuid::now_v7().to_string(), Role::Agent, parts)
        };
        let timestamp_ms = Some(Timestamp::now().0);
        self.events.status(out, &Status { state: TaskState::Working, message: Some(message), timestamp_ms }, false);
    }

    fn ending(&mut self, out: &mut Vec<u8>, record: &TaskRecord) {
        let status = record.status();
        // An answer that was cut short gets no last chunk, which would pass it off as whole.
        if self.has_text && status.state == TaskState::Completed {
            self.has_text = !self.closes_whole;
            self.text(out, if self.closes_whole { &record.answer } else { "" }, true);
        }
        self.events.status(out, &status, true);
    }
}
