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
use crate::{
    Claim, Result,
    publishing::access::{Caller, Partner},
};

pub async fn get(app: &Tasks, partner: &Partner, claim: &Claim, id: &str) -> Result<Task, TaskError> {
    let caller = Caller::from(partner);
    admit(app, &caller)?;
    let conversation = ConversationKey::of(&caller);
    let record = stored(app, claim, &conversation, id).await?;
    let Some(live) = running_here(app, &record) else {
        return Ok(with_files(app, claim, &conversation, record).await?.task());
    };
    // The reply copies the text, and shares the files with the turn, which it can outlast.
    let answer = live.progress().answer_text_bytes();
    claim.add(answer).await?;
    claim.keep(live.claim().clone());
    Ok(live.progress().record.task())
}

/// Draws on the caller's allowance of reads.
pub(super) fn admit(app: &Tasks, caller: &Caller) -> Result<(), TaskError> {
    app.meters.of(caller.id()).admit_read(&caller.limits())
}

pub(super) async fn stored(
    app: &Tasks,
    claim: &Claim,
    conversation: &ConversationKey,
    id: &str,
) -> Result<TaskRecord, TaskError> {
    let row = app.loader.row(wanted(conversation, id)?, async |bytes| claim.add(bytes).await).await?;
    Ok(row.ok_or(TaskError::NotFound)?.try_into()?)
}

pub(super) fn wanted(conversation: &ConversationKey, id: &str) -> Result<Wanted, TaskError> {
    Ok(Wanted::Id(conversation.id, id.parse().map_err(|_| TaskError::NotFound)?))
}

pub(super) async fn with_files(
    app: &Tasks,
    claim: &Claim,
    conversation: &ConversationKey,
    mut stored: TaskRecord,
) -> Result<TaskRecord> {
    file_rows::load(app, claim, conversation.agent, &mut stored, &TaskFiles::default()).await?;
    Ok(stored)
}

/// A stored task, with the answer so far if its turn runs here.
pub(crate) fn current(app: &Tasks, stored: TaskRecord) -> TaskRecord {
    running_here(app, &stored).map_or(stored, |live| live.progress().record.clone())
}

pub(super) fn running_here(app: &Tasks, stored: &TaskRecord) -> Option<Arc<LiveTask>> {
    (stored.state == TaskState::Working).then(|| app.running_here(stored.id)).flatten()
}
