//! A turn's events, added up, for a caller that waits for the whole answer.

use a2a::{
    Artifact, Message, Part, TaskState,
    plain::{self, Growth, PlainAnswer},
};

use super::{CallError, CallEvent, MAX_REPLY_BYTES, Seen};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// Unknown until the turn ends.
    pub state: TaskState,
    pub artifacts: Vec<Artifact>,
    /// The closing message, the question, or why the task failed.
    pub message: Option<Message>,
    pub remarks: Vec<String>,
    pub context_id: Option<String>,
    pub task_id: Option<String>,
    /// Roughly the memory that all but replacements have taken.
    bytes: usize,
}

impl Answer {
    /// Returns what the event means for the plain answer, if anything.
    pub fn add(&mut self, event: CallEvent) -> Result<Option<Growth>, CallError> {
        let mut growth = None;
        match event {
            CallEvent::Began { task_id, context_id } => (self.task_id, self.context_id) = (task_id, context_id),
            CallEvent::Artifact(mut update, seen) => {
                let held = self.artifacts.iter().find(|held| held.artifact_id == update.artifact.artifact_id);
                match held {
                    Some(held) if seen != Seen::InUpdate => update.artifact = update.artifact.joined_like(held),
                    Some(_) if !update.append => {}
                    _ => self.bytes += serde_json::to_vec(&update.artifact).map_or(0, |json| json.len()),
                }
                growth = Some(plain::grow(&mut self.artifacts, update));
            }
            CallEvent::Remark(remark) => self.add_remark(remark),
            CallEvent::Tool(name) => self.add_remark(format!("Used the tool {name}.")),
            CallEvent::Metadata(_) => {}
            CallEvent::End(status) => (self.state, self.message) = (status.state, status.message),
        }
        if self.bytes > MAX_REPLY_BYTES {
            return Err(outbound::TransferError::TooLarge(MAX_REPLY_BYTES).into());
        }
        Ok(growth)
    }

    pub fn plain(&self) -> PlainAnswer {
        PlainAnswer::of(&self.artifacts)
    }

    /// The files in the artifacts and in the final status's message.
    pub fn files(&self) -> impl Iterator<Item = &Part> {
        let in_message = self.message.iter().flat_map(|message| &message.parts);
        self.artifacts.iter().flat_map(|artifact| &artifact.parts).chain(in_message).filter(|part| part.is_file())
    }

    /// The final status's message as text, with any form as JSON.
    pub fn note(&self) -> Option<String> {
        let message = self.message.as_ref()?;
        Some(plain::parts_to_text(&message.parts).into_owned())
    }

    fn add_remark(&mut self, remark: String) {
        self.bytes += remark.len() + size_of::<String>();
        self.remarks.push(remark);
    }
}
