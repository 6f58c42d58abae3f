//! Whether a message may start a turn.

use a2a::{Content, Message, modes, wire::abridged};
use a2a_client::marks;
use types::tasks::TaskState;

use super::turn::{Beginning, Sender, Turn};
use crate::{
    engines::FILE_SCHEME,
    publishing::AgentSnapshot,
    store::json_text::JsonText,
    tasks::{
        TaskError, TaskRecord,
        files::{MAX_TASK_FILE_BYTES, inline_bytes},
        limits::Admission,
        read,
    },
};

const MAX_HISTORY_BYTES: usize = 4 << 20;
const STILL_WORKING: &str = "The task is still working, and takes a further message only when it asks for input.";
const HISTORY_FULL: &str = "The task's history is over 4 MiB. Cancel it, and send its contextId without a taskId.";
const FILES_FULL: &str = "The task's files would be over 100 MiB. Cancel it, and send its contextId without a taskId.";
const ALREADY_ENDED: &str = "The task has ended. To go on with its thread, send its contextId without a taskId.";

/// Refuses what the card excludes.
pub(super) fn content(sender: &Sender, message: &Message) -> Result<(), TaskError> {
    let AgentSnapshot { input_modes, output_modes, takes_files, .. } = &**sender.caller.snapshot();
    if !modes::overlap(&sender.extras.accepted_output_modes, output_modes) {
        let offered = output_modes.join(", ");
        return Err(TaskError::Unsupported(format!(
            "params.configuration.acceptedOutputModes leaves out all of the card's defaultOutputModes: {offered}."
        )));
    }
    for (index, part) in message.parts.iter().enumerate() {
        if matches!(&part.content, Content::Url(address) if address.starts_with(FILE_SCHEME)) {
            return Err(TaskError::Invalid("params.message.parts: a file's address must not begin with doorplate:."));
        }
        let refusal = match modes::of_part(part) {
            _ if part.is_file() && !takes_files => "is a file, and this agent takes only text and data parts".into(),
            // It answers the agent's own question, whatever the card lists.
            _ if marks::is_tool_result(part) && part.as_data().is_some() => continue,
            given if modes::admit(input_modes, given) => {
                let Some(refusal) = part.is_file().then(|| sender.runtime.engine.file_refusal(part)).flatten() else {
                    continue;
                };
                refusal.into()
            }
            given => format!("is {}, and the card takes {}", abridged(given), input_modes.join(", ")),
        };
        return Err(TaskError::Unsupported(format!("params.message.parts[{index}] {refusal}.")));
    }
    Ok(())
}

/// Draws on the caller's limits.
pub(super) async fn turn(sender: &Sender<'_>, beginning: Beginning) -> Result<Admission, TaskError> {
    let _span = sender.span.step("admit");
    sender.app.disk.require_room(sender.claim.bytes())?;
    let limits = sender.caller.limits();
    let meter = sender.app.meters.current(sender.caller.id(), &limits, !sender.runtime.engine.is_pure()).await?;
    meter.admit(&limits, matches!(beginning, Beginning::NewTask { .. })).await
}

/// Refuses a new task that needs more tokens than are left. The message has been searched for by now, so it
/// still counts against the caller's rate.
pub(super) fn tokens(turn: &Turn, needed: i64) -> Result<(), TaskError> {
    let Some(caller) = &turn.caller else { return Ok(()) };
    turn.app.meters.of(caller.id()).require_tokens(&caller.limits(), needed)
}

/// A message that makes us read a task counts as a read.
pub(super) fn read(sender: &Sender) -> Result<(), TaskError> {
    read::admit(sender.app, &sender.caller)
}

/// Refuses unless the task waits for input and has room for it.
pub(super) fn reply_to(task: &TaskRecord, reply: &Message) -> Result<(), TaskError> {
    Err(TaskError::WrongState(match task.state {
        TaskState::InputRequired if JsonText::new(&task.history)?.as_str().len() > MAX_HISTORY_BYTES => HISTORY_FULL,
        TaskState::InputRequired if task.file_bytes() + inline_bytes(&reply.parts) > MAX_TASK_FILE_BYTES => FILES_FULL,
        TaskState::InputRequired => return Ok(()),
        TaskState::Working => STILL_WORKING,
        _ => ALREADY_ENDED,
    }))
}
