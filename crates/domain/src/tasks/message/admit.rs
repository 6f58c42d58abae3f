//! Whether a message may start a turn.

use types::tasks::TaskState;

use super::turn::{Beginning, Sender};
use crate::{
    store::json_text::JsonText,
    tasks::{TaskError, TaskRecord, limits::Admission, read},
};

const MAX_HISTORY_BYTES: usize = 4 << 20;
const STILL_WORKING: &str = "The task is still working, and takes a further message only when it asks for input.";
const HISTORY_FULL: &str = "The task's history is over 4 MiB. Cancel it, and send its contextId without a taskId.";
const ALREADY_ENDED: &str = "The task has ended. To go on with its thread, send its contextId without a taskId.";

/// Draws on the partner's limits. A member has none, and needs no admission.
pub(super) async fn turn(sender: &Sender<'_>, beginning: Beginning) -> Result<Option<Admission>, TaskError> {
    let Some(partner) = sender.partner else { return Ok(None) };
    let meter = sender.app.meters.current(partner.id(), !sender.runtime.engine.is_pure()).await?;
    meter.admit(&partner.known.row, matches!(beginning, Beginning::NewTask { .. })).await.map(Some)
}

/// A message that makes us read a task counts as a read.
pub(super) fn read(sender: &Sender) -> Result<(), TaskError> {
    sender.partner.map_or(Ok(()), |partner| read::admit(sender.app, partner))
}

/// Refuses unless the task waits for input and has room for it.
pub(super) fn reply_to(task: &TaskRecord) -> Result<(), TaskError> {
    Err(TaskError::WrongState(match task.state {
        TaskState::InputRequired if JsonText::new(&task.history)?.as_str().len() > MAX_HISTORY_BYTES => HISTORY_FULL,
        TaskState::InputRequired => return Ok(()),
        TaskState::Working => STILL_WORKING,
        _ => ALREADY_ENDED,
    }))
}
