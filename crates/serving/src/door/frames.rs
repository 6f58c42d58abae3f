//! A task's updates as the events of one stream.

use std::collections::HashSet;

use a2a::{
    Artifact, ArtifactUpdate, Json, Message, Part, Role, Status, Task, TaskState,
    artifacts::ANSWER,
    wire::{EventWriter, ReplyTo},
};
use domain::tasks::{TaskRecord, Update};
use types::{Timestamp, agents::EngineKind, tasks::Remark};

use super::{adk, written::Written};

pub struct Frames {
    events: EventWriter,
    task_id: String,
    context_id: String,
    style: Style,
}

/// See [`adk`] for the two kinds of stream that it gets.
enum Style {
    /// Gets each update as it is.
    Any { awaits_last_chunk: bool },
    /// For an engine whose only artifact is `answer`: an empty chunk, the pieces, and then the whole.
    AdkWithPieces { has_opened: bool },
    /// Gets each artifact that has changed once, whole, when the turn ends.
    AdkAtTheEnd { changed: HashSet<String> },
}

impl Frames {
    pub fn open(
        out: &mut Written,
        to: &ReplyTo,
        mut task: Task,
        history_length: Option<u32>,
        engine: EngineKind,
    ) -> Self {
        let has_answer = task.artifacts.iter().any(is_plain_answer);
        let style = match (adk::is_caller_in(&task.history), engine) {
            (false, _) => Style::Any { awaits_last_chunk: has_answer && task.status.state != TaskState::Completed },
            (true, EngineKind::Lookup | EngineKind::Model) => Style::AdkWithPieces { has_opened: has_answer },
            // It has those from before its reply already.
            (true, EngineKind::Upstream) if task.history.len() > 1 => {
                (task.artifacts, task.metadata) = (Vec::new(), None);
                Style::AdkAtTheEnd { changed: HashSet::new() }
            }
            (true, EngineKind::Upstream) => {
                Style::AdkAtTheEnd { changed: task.artifacts.drain(..).map(|artifact| artifact.artifact_id).collect() }
            }
        };
        task.keep_history(history_length);
        let events = EventWriter::new(to, &task.id, &task.context_id);
        out.files.take_from(task.parts_mut());
        events.task(&mut out.json, &task);
        if task.status.state == TaskState::Submitted {
            events.status(&mut out.json, &Status { state: TaskState::Working, ..task.status }, false, None);
        }
        Self { events, task_id: task.id, context_id: task.context_id, style }
    }

    pub fn write(&mut self, out: &mut Written, update: Update) {
        match update {
            Update::Artifact(update) => self.artifact(out, update),
            Update::Remark(remark) => self.remark(out, &remark),
            Update::Ended(record) => self.ending(out, record),
        }
    }

    fn artifact(&mut self, out: &mut Written, mut update: ArtifactUpdate) {
        match &mut self.style {
            Style::Any { awaits_last_chunk } if update.artifact.artifact_id == ANSWER => {
                *awaits_last_chunk = !update.last_chunk && is_plain_answer(&update.artifact);
            }
            Style::Any { .. } => {}
            Style::AdkWithPieces { has_opened } => {
                if !std::mem::replace(has_opened, true) {
                    let artifact = update.artifact.with_parts(vec![Part::text("")]);
                    self.events.artifact(&mut out.json, &ArtifactUpdate { artifact, append: false, last_chunk: false });
                }
                (update.append, update.last_chunk) = (true, false);
            }
            Style::AdkAtTheEnd { changed } => {
                changed.insert(update.artifact.artifact_id);
                return;
            }
        }
        self.update(out, update);
    }

    fn update(&self, out: &mut Written, mut update: ArtifactUpdate) {
        out.files.take_from(&mut update.artifact.parts);
        self.events.artifact(&mut out.json, &update);
    }

    /// A data part of a working status is the one place that no stock client folds into the answer.
    fn remark(&self, out: &mut Written, remark: &Remark) {
        let parts = vec![Part::data(Json::of(remark))];
        let message = Message {
            task_id: Some(self.task_id.clone()),
            context_id: Some(self.context_id.clone()),
            ..Message::new(uuid::Uuid::now_v7().to_string(), Role::Agent, parts)
        };
        let status =
            Status { state: TaskState::Working, message: Some(message), timestamp_ms: Some(Timestamp::now().0) };
        self.events.status(&mut out.json, &status, false, None);
    }

    fn ending(&mut self, out: &mut Written, record: &TaskRecord) {
        let mut status = record.status();
        out.files.take_from(status.message.iter_mut().flat_map(|message| &mut message.parts));
        // An answer that was cut short gets no last chunk, which would pass it off as whole.
        let is_whole = matches!(status.state, TaskState::Completed | TaskState::InputRequired);
        let mut write = |artifact, append| self.update(out, ArtifactUpdate { artifact, append, last_chunk: is_whole });
        match &self.style {
            Style::Any { awaits_last_chunk: true } if status.state == TaskState::Completed => {
                write(Artifact::new(ANSWER, vec![Part::text("")]), true);
            }
            Style::AdkWithPieces { .. } if is_whole => {
                record.artifacts_for_caller().into_iter().for_each(|whole| write(whole, false))
            }
            Style::AdkAtTheEnd { changed } => {
                let artifacts = record.artifacts_for_caller().into_iter();
                artifacts
                    .filter(|artifact| changed.contains(&artifact.artifact_id))
                    .for_each(|whole| write(whole, false));
            }
            Style::Any { .. } | Style::AdkWithPieces { .. } => {}
        }
        self.events.status(&mut out.json, &status, true, record.metadata.as_ref());
    }
}

/// Whether it is the artifact `answer` and ends in text, to which an empty last chunk adds nothing.
fn is_plain_answer(artifact: &Artifact) -> bool {
    artifact.artifact_id == ANSWER && artifact.parts.last().is_some_and(|part| part.as_text().is_some())
}
