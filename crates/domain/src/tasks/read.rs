//! Reading one task, on whichever replica it runs.

use std::sync::Arc;

use a2a::Task;
use types::tasks::TaskState;

use super::{
    ConversationKey, TaskError, TaskRecord, Tasks,
    files::TaskFiles,
    live::LiveTask,
    storage::{file_rows, loader::Wanted},
};
use crate::{Result, publishing::access::Partner};

pub async fn get(app: &Tasks, partner: &Partner, id: &str) -> Result<Task, TaskError> {
    admit(app, partner)?;
    let conversation = ConversationKey::of(partner);
    let record = stored(app, &conversation, id).await?;
    Ok(match running_here(app, &record) {
        Some(live) => live.progress().record.task(),
        None => with_files(app, &conversation, record).await?.task(),
    })
}

/// Draws on the partner's allowance of reads.
pub(super) fn admit(app: &Tasks, partner: &Partner) -> Result<(), TaskError> {
    app.meters.of(partner.id()).admit_read(&partner.known.row)
}

pub(super) async fn stored(app: &Tasks, conversation: &ConversationKey, id: &str) -> Result<TaskRecord, TaskError> {
    let wanted = Wanted::Id(conversation.id, id.parse().map_err(|_| TaskError::NotFound)?);
    Ok(app.loader.ask(wanted).await?.ok_or(TaskError::NotFound)?.try_into()?)
}

pub(super) async fn with_files(
    app: &Tasks,
    conversation: &ConversationKey,
    mut stored: TaskRecord,
) -> Result<TaskRecord> {
    file_rows::load(app, conversation.agent, &mut stored, &TaskFiles::default()).await?;
    Ok(stored)
}

/// A stored task, with the answer so far if its turn runs here.
pub(crate) fn current(app: &Tasks, stored: TaskRecord) -> TaskRecord {
    running_here(app, &stored).map_or(stored, |live| live.progress().record.clone())
}

pub(super) fn running_here(app: &Tasks, stored: &TaskRecord) -> Option<Arc<LiveTask>> {
    (stored.state == TaskState::Working).then(|| app.running_here(stored.id)).flatten()
}
