//! The statement of each kind of write. An update says whether the task was in the state that it starts from.

use sea_orm::{IdenStatic, ModelTrait};
use types::{ReplicaId, TaskId, Timestamp, tasks::TaskState};

use super::push_rows;
use crate::{
    Result,
    store::{
        db::{Session, Sql},
        rows::{task, task::Column},
    },
    tasks::ConversationKey,
};

const OUTPUT: &[Column] = &[
    Column::Artifacts,
    Column::Metadata,
    Column::FileBytes,
    Column::Remarks,
    Column::EngineState,
    Column::ModelDetails,
];
const ENDING: &[Column] = &[Column::State, Column::UpdatedAt, Column::StatusMessage, Column::Cause];
const TOKENS: &[Column] = &[Column::InputTokens, Column::OutputTokens, Column::Estimated];
const IS_WORKING: &str = " AND state = 'working'";
const WAITS_SINCE: &str = " AND state = 'input_required' AND updated_at = ";

pub(super) enum Finished {
    Won,
    Canceled,
    Erased,
    /// This turn has been finished and charged before, or another replica has adopted it.
    Already,
}

/// Returns the tasks that lost to another with their retry key.
pub(super) async fn insert(db: Session<'_>, rows: &[&task::Model]) -> Result<Vec<TaskId>> {
    if db.insert(rows, "ON CONFLICT DO NOTHING").await? == rows.len() as u64 {
        return Ok(Vec::new());
    }
    let mut ids = Vec::from_iter(rows.iter().map(|row| row.id));
    let stored = db.rows(Sql::new("SELECT id FROM tasks WHERE id").among(&ids), |row| row.get(0).map(TaskId)).await?;
    ids.retain(|id| !stored.contains(id));
    Ok(ids)
}

pub(super) async fn exists(db: Session<'_>, task: TaskId) -> Result<bool> {
    Ok(!db.rows(Sql::new("SELECT id FROM tasks WHERE id = ").value(task), |_| Ok(())).await?.is_empty())
}

pub(super) async fn release_retry_key(db: Session<'_>, row: &task::Model) -> Result<bool> {
    applies(db, Sql::new("UPDATE tasks SET retry_key = NULL WHERE id = ").value(row.id)).await
}

pub(super) async fn resume(db: Session<'_>, row: &task::Model, waiting_since: Timestamp) -> Result<bool> {
    use Column::{FileBytes, History, IsIndexed, ReplicaId, State, StatusMessage, UpdatedAt};
    let resume =
        counted(set(row, &[&[State, UpdatedAt, StatusMessage, History, FileBytes, ReplicaId, IsIndexed]]), row);
    applies(db, of(resume, row).text(WAITS_SINCE).value(waiting_since)).await
}

pub(super) async fn checkpoint(db: Session<'_>, row: &task::Model) -> Result<bool> {
    applies(db, running_on(set(row, &[OUTPUT]), row, row.replica_id)).await
}

pub(super) async fn note_spend(db: Session<'_>, row: &task::Model) -> Result<bool> {
    applies(db, running_on(set(row, &[TOKENS, &[Column::Cost, Column::ModelDetails]]), row, row.replica_id)).await
}

pub(super) async fn adopt(db: Session<'_>, row: &task::Model, from: ReplicaId) -> Result<bool> {
    applies(db, running_on(set(row, &[&[Column::ReplicaId]]), row, Some(from)).text(IS_WORKING)).await
}

pub(super) async fn cancel(
    db: Session<'_>,
    row: &task::Model,
    conversation: &ConversationKey,
    waiting_since: Option<Timestamp>,
) -> Result<bool> {
    let update = || {
        let cancel = of(set(row, &[ENDING]).text(", retry_key = NULL"), row);
        match waiting_since {
            Some(since) => cancel.text(WAITS_SINCE).value(since),
            None => cancel.text(IS_WORKING),
        }
    };
    ends_turn(db, update, row, conversation).await
}

pub(super) async fn finish(
    db: Session<'_>,
    row: &task::Model,
    conversation: &ConversationKey,
    replica: ReplicaId,
    price: i64,
) -> Result<Finished> {
    let release = |update| running_on(counted(update, row).text(", replica_id = NULL"), row, Some(replica));
    // Sending the message again is then a new attempt.
    let retry_key =
        if matches!(row.state, TaskState::Failed | TaskState::Canceled) { ", retry_key = NULL" } else { "" };
    let whole = || release(set(row, &[OUTPUT, TOKENS, &[Column::Cost], ENDING]).text(retry_key)).text(IS_WORKING);
    if ends_turn(db, whole, row, conversation).await? {
        return Ok(Finished::Won);
    }
    // A task that was cancelled first is not charged its price.
    if applies(db, release(set(row, &[OUTPUT, TOKENS]).text(", cost = ").value(row.cost - price))).await? {
        return Ok(Finished::Canceled);
    }
    Ok(if exists(db, row.id).await? { Finished::Already } else { Finished::Erased })
}

/// An update of the `columns` to their values in `row`.
fn set(row: &task::Model, columns: &[&[Column]]) -> Sql {
    let each = |sql: Sql, (place, column): (usize, &Column)| {
        sql.text(if place == 0 { "" } else { ", " }).text(column.as_str()).text(" = ").value(row.get(*column))
    };
    columns.iter().copied().flatten().enumerate().fold(Sql::new("UPDATE tasks SET "), each)
}

/// Also brings the task's `stored_bytes` up to date, for a write that charges the difference.
fn counted(update: Sql, row: &task::Model) -> Sql {
    update.text(", stored_bytes = ").value(row.bytes())
}

fn of(update: Sql, row: &task::Model) -> Sql {
    update.text(" WHERE id = ").value(row.id)
}

fn running_on(update: Sql, row: &task::Model, replica: Option<ReplicaId>) -> Sql {
    of(update, row).text(" AND replica_id = ").value(replica)
}

async fn applies(db: Session<'_>, update: Sql) -> Result<bool> {
    Ok(db.run(update).await? > 0)
}

/// As [`applies`], for an update to the state in `row`. It queues the task's push notifications, if it has any.
async fn ends_turn(
    db: Session<'_>,
    update: impl Fn() -> Sql,
    row: &task::Model,
    conversation: &ConversationKey,
) -> Result<bool> {
    // `RETURNING` would tell in one statement, but SQLite makes a table for it each time.
    if applies(db, update().text(" AND NOT has_push")).await? {
        return Ok(true);
    }
    let won = applies(db, update()).await?;
    if won {
        push_rows::notify(db, conversation, (row.id, row.state, row.updated_at), None).await?;
    }
    Ok(won)
}
