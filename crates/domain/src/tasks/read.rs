//! Reading one task, on whichever replica it runs.

use std::sync::Arc;

use a2a::Task;
use types::tasks::TaskState;

use super::{ConversationKey, TaskError, TaskRecord, Tasks, live::LiveTask, storage::loader::Wanted};
use crate::publishing::access::Partner;

pub async fn get(app: &Tasks, partner: &Partner, id: &str) -> Result<Task, TaskError> {
    admit(app, partner)?;
    Ok(current(app, stored(app, &ConversationKey::of(partner), id).await?).task())
}

/// Draws on the partner's allowance of reads.
pub(super) fn admit(app: &Tasks, partner: &Partner) -> Result<(), TaskError> {
    app.meters.of(partner.id()).admit_read(&partner.known.row)
}

pub(super) async fn stored(app: &Tasks, conversation: &ConversationKey, id: &str) -> Result<TaskRecord, TaskError> {
    let wanted = Wanted::Id(conversation.id, id.parse().map_err(|_| TaskError::NotFound)?);
    Ok(app.loader.ask(wanted).await?.ok_or(TaskError::NotFound)?.try_into()?)
}

/// A stored task, with the text so far if its turn runs here.
pub(crate) fn current(app: &Tasks, stored: TaskRecord) -> TaskRecord {
    running_here(app, &stored).map_or(stored, |live| live.progress().record.clone())
}

pub(super) fn running_here(app: &Tasks, stored: &TaskRecord) -> Option<Arc<LiveTask>> {
    (stored.state == TaskState::Working).then(|| app.running_here(stored.id)).flatten()
}
