//! Group commit: the task writes of all turns that are waiting share one synced transaction.

use std::sync::Arc;

use bytes::Bytes;
use futures::{FutureExt, TryFutureExt};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait,
    UpdateMany,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use tokio::sync::{Semaphore, oneshot};
use types::{FileId, ReplicaId, TaskId, Timestamp, tasks::TaskState};

use super::{
    ledger::{Charge, Ledger},
    push_rows,
    reservations::{Grant, Reservations, Wanted},
    uploads::{self, Upload},
};
use crate::{
    Error, Result,
    engines::Usage,
    publishing::push::AcceptedPush,
    store::{
        Store,
        batch::Batcher,
        db::{Db, Transaction},
        rows::{task, task::Column},
    },
    tasks::{ConversationKey, limits::Meters},
};

const MOST_AT_ONCE: usize = 256;
/// Each row count is a prepared statement of its own, and the driver caches a hundred.
const ROWS_PER_INSERT: usize = 32;
/// A commit has one such row at most, so a small write never waits long.
const LARGE_ROW_BYTES: usize = 128 << 10;

#[derive(Clone)]
pub(crate) struct Writer {
    db: Db,
    commits: Arc<Batcher<Queued, Outcome>>,
    large_rows: Arc<Semaphore>,
}

struct Queued {
    write: Write,
    /// Attached to the task, if the write stores any of its content.
    uploads: Vec<Upload>,
}

#[derive(Clone, Copy)]
struct Outcome {
    won: bool,
    grant: Option<Grant>,
}

pub(crate) struct Write {
    pub kind: WriteKind,
    /// The task as the writer would have it. Only its `stored_bytes` is as before the write.
    pub row: task::Model,
    pub conversation: ConversationKey,
    /// Made only if the write wins.
    pub charge: Charge,
    /// The config that came with the message, likewise.
    pub push: Option<Arc<AcceptedPush>>,
}

impl Write {
    /// A write that costs nobody anything.
    pub fn free(kind: WriteKind, row: task::Model, conversation: ConversationKey) -> Self {
        Self { kind, row, conversation, charge: Charge::default(), push: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WriteKind {
    /// Inserts the task. Loses to a task with the same retry key.
    Open,
    ReleaseRetryKey,
    /// Takes a task that waits for input back to work, if it has not moved since the given time.
    Resume(Timestamp),
    Checkpoint,
    /// Charges what a model's turn has spent so far, and holds tokens for its next call.
    Reserve(Wanted),
    /// Moves a working task from the given replica to the one in the row.
    Adopt(ReplicaId),
    /// Cancels a task that has waited for input since the given time, or else one that is working.
    Cancel {
        waiting_since: Option<Timestamp>,
    },
    /// Stores the end of the given replica's turn. The text and the spend count even where a cancellation came
    /// first; the state then stays as it is.
    Finish(ReplicaId),
}

impl Writer {
    pub fn start(db: Db, meters: Arc<Meters>) -> Self {
        let committing = db.clone();
        let commits = Batcher::start(MOST_AT_ONCE, move |writes| {
            let (db, meters) = (committing.clone(), meters.clone());
            async move {
                match commit(db.begin_write().await?, &meters, &writes).await {
                    Ok(outcomes) => Ok(outcomes.into_iter().map(Ok).collect()),
                    Err(error) if writes.len() == 1 => Err(error),
                    Err(_) => Ok(commit_each(&db, &meters, &writes).await),
                }
            }
        });
        Self { db, commits: Arc::new(commits), large_rows: Arc::new(Semaphore::new(1)) }
    }

    /// Whether the write won: each is conditional on the state before it. Once it is queued, it stays so if the future is
    /// dropped.
    pub fn ask(&self, write: Write) -> impl Future<Output = Result<bool>> + use<> {
        self.queue(write, Vec::new()).map_ok(|outcome| outcome.won)
    }

    /// As [`Writer::ask`], with the files that are new to the task.
    pub async fn ask_with(&self, app: &Store, write: Write, files: &[(FileId, Bytes)]) -> Result<bool> {
        if files.is_empty() {
            return self.ask(write).await;
        }
        // A task of its own, so that no transaction is open while the turn waits for a core.
        let (writer, app, files) = (self.clone(), app.clone(), files.to_vec());
        let storing = async move { uploads::storing(&app, &files, |uploads| writer.queue(write, uploads)).await };
        Ok(tokio::spawn(storing).await.map_err(Error::internal)??.won)
    }

    fn queue(&self, write: Write, uploads: Vec<Upload>) -> impl Future<Output = Result<Outcome>> + use<> {
        if write.row.text_bytes() <= LARGE_ROW_BYTES {
            return self.commits.ask(Queued { write, uploads }).left_future();
        }
        let Self { db, commits, large_rows } = self.clone();
        let in_turn = async move {
            let turn = large_rows.acquire_owned().await;
            let (outcome, (tell, told)) = (commits.ask(Queued { write, uploads }), oneshot::channel());
            tokio::spawn(async move {
                drop(tell.send(outcome.await));
                db.checkpoint().await;
                drop(turn);
            });
            told.await.map_err(Error::internal)?
        };
        in_turn.boxed().right_future()
    }

    /// How many commits have begun.
    pub fn commits(&self) -> u64 {
        self.commits.rounds()
    }

    /// For a [`WriteKind::Reserve`]. None if the task is no longer this replica's.
    pub async fn reserve(&self, write: Write) -> Result<Option<Grant>> {
        Ok(self.queue(write, Vec::new()).await?.grant)
    }
}

/// Finds the bad write of a batch that failed, and lets the others through.
async fn commit_each(db: &Db, meters: &Meters, writes: &[Queued]) -> Vec<Result<Outcome>> {
    let mut outcomes = Vec::new();
    for write in writes.chunks(1) {
        match db.begin_write().await {
            Ok(transaction) => outcomes.push(commit_again(transaction, meters, write).await),
            Err(away) => {
                outcomes.resize(writes.len(), Err(away.into()));
                break;
            }
        }
    }
    outcomes
}

async fn commit_again(db: Transaction, meters: &Meters, write: &[Queued]) -> Result<Outcome> {
    // A commit can go through and yet be reported as failed. Its task is then stored, and charged.
    if write[0].write.kind == WriteKind::Open
        && task::Entity::find_by_id(write[0].write.row.id).one(&db).await?.is_some()
    {
        return Ok(Outcome { won: true, grant: None });
    }
    Ok(commit(db, meters, write).await?[0])
}

async fn commit(db: Transaction, meters: &Meters, writes: &[Queued]) -> Result<Vec<Outcome>> {
    let plain = || writes.iter().map(|queued| &queued.write);
    let opening: Vec<_> = plain().filter(|write| write.kind == WriteKind::Open).map(|write| &write.row).collect();
    let mut duplicates = Vec::new();
    for rows in opening.chunks(ROWS_PER_INSERT) {
        duplicates.extend(insert(&db, rows).await?);
    }
    let reserving = plain().filter(|write| write.charge.has_reservation).map(|write| write.row.id);
    let mut reservations = Reservations::of(&db, reserving.collect()).await?;
    let mut ledger = Ledger::new();
    let mut outcomes = Vec::with_capacity(writes.len());
    for Queued { write: Write { kind, row, conversation, charge, push }, uploads, .. } in writes {
        let is_counted = !matches!(kind, WriteKind::Reserve(_));
        let mut charge =
            Charge { stored_bytes: if is_counted { row.bytes() - row.stored_bytes } else { 0 }, ..*charge };
        if charge.has_reservation && matches!(kind, WriteKind::Finish(_)) {
            charge.spent = reservations.release(row.id, charge.spent);
        }
        let won = match *kind {
            WriteKind::Open => !duplicates.contains(&row.id),
            WriteKind::ReleaseRetryKey => applies(&db, set(row, &[]).col_expr(Column::RetryKey, Expr::null())).await?,
            WriteKind::Resume(waiting_since) => {
                let columns = [
                    Column::State,
                    Column::UpdatedAt,
                    Column::StatusMessage,
                    Column::History,
                    Column::FileBytes,
                    Column::ReplicaId,
                    Column::IsIndexed,
                ];
                let waiting = Column::State.eq(TaskState::InputRequired).and(Column::UpdatedAt.eq(waiting_since));
                applies(&db, counted(set(row, &columns), row).filter(waiting)).await?
            }
            WriteKind::Checkpoint => {
                applies(&db, set(row, &OUTPUT).filter(Column::ReplicaId.eq(row.replica_id))).await?
            }
            WriteKind::Reserve(wanted) => {
                let spend = || set(row, &[&TOKENS[..], &[Column::Cost, Column::ModelDetails]].concat());
                let is_first_call = charge.spent == Usage::default();
                let is_ours =
                    is_first_call || applies(&db, spend().filter(Column::ReplicaId.eq(row.replica_id))).await?;
                if is_ours {
                    let owner = (row.id, conversation.caller);
                    charge.spent = reservations.renew(outcomes.len(), owner, charge.spent, wanted);
                }
                is_ours
            }
            WriteKind::Adopt(from) => {
                let is_orphan = Column::ReplicaId.eq(from).and(Column::State.eq(TaskState::Working));
                applies(&db, set(row, &[Column::ReplicaId]).filter(is_orphan)).await?
            }
            WriteKind::Cancel { waiting_since } => {
                let unfinished = match waiting_since {
                    Some(since) => Column::State.eq(TaskState::InputRequired).and(Column::UpdatedAt.eq(since)),
                    None => Column::State.eq(TaskState::Working),
                };
                let cancel = set(row, &ENDING).col_expr(Column::RetryKey, Expr::null()).filter(unfinished);
                ends_turn(&db, cancel, row, conversation).await?
            }
            WriteKind::Finish(replica) => match finish(&db, row, conversation, replica, charge.price).await? {
                Finished::Won => true,
                overtaken @ (Finished::Canceled | Finished::Erased) => {
                    if let Finished::Canceled = overtaken {
                        uploads::attach(&db, row.id, uploads).await?;
                    } else {
                        charge.stored_bytes = 0;
                    }
                    (charge.failed, charge.price) = (false, 0);
                    ledger.add(conversation, &charge);
                    false
                }
                Finished::Already => false,
            },
        };
        if won {
            uploads::attach(&db, row.id, uploads).await?;
        }
        if let Some(push) = push.as_ref().filter(|_| won) {
            push_rows::save(&db, conversation, row.id, push).await?;
            // A lookup's task is stored with its answer.
            if row.state != TaskState::Working {
                push_rows::notify(&db, conversation, (row.id, row.state, row.updated_at), None).await?;
            }
        }
        if won && matches!(kind, WriteKind::Open | WriteKind::Resume(_) | WriteKind::Reserve(_) | WriteKind::Finish(_))
        {
            ledger.add(conversation, &charge);
        }
        outcomes.push(Outcome { won, grant: None });
    }
    let readings = ledger.store(&db).await?;
    for (place, grant) in reservations.store(&db, &readings).await? {
        outcomes[place].grant = Some(grant);
    }
    db.commit().await?;
    metrics::histogram!("doorplate_writes_per_commit").record(writes.len() as f64);
    readings.iter().for_each(|stored| meters.of(stored.caller_id).learn(stored));
    Ok(outcomes)
}

/// Returns the tasks that lost to another with their retry key.
async fn insert(db: &Transaction, rows: &[&task::Model]) -> Result<Vec<TaskId>> {
    let statement = task::Entity::insert_many(
        rows.iter().map(|&row| task::Model { stored_bytes: row.bytes(), ..row.clone() }.into_active_model()),
    );
    let inserted = statement.on_conflict(OnConflict::new().do_nothing().to_owned()).exec_without_returning(db).await?;
    if inserted == rows.len() as u64 {
        return Ok(Vec::new());
    }
    let ids = rows.iter().map(|row| row.id);
    let stored = task::Entity::find().select_only().column(Column::Id).filter(Column::Id.is_in(ids.clone()));
    let stored: Vec<TaskId> = stored.into_tuple().all(db).await?;
    Ok(ids.filter(|id| !stored.contains(id)).collect())
}

const OUTPUT: [Column; 6] = [
    Column::Artifacts,
    Column::Metadata,
    Column::FileBytes,
    Column::Remarks,
    Column::EngineState,
    Column::ModelDetails,
];
const ENDING: [Column; 4] = [Column::State, Column::UpdatedAt, Column::StatusMessage, Column::Cause];
const TOKENS: [Column; 3] = [Column::InputTokens, Column::OutputTokens, Column::Estimated];

enum Finished {
    Won,
    Canceled,
    Erased,
    /// This turn has been finished and charged before, or another replica has adopted it.
    Already,
}

async fn finish(
    db: &Transaction,
    row: &task::Model,
    conversation: &ConversationKey,
    replica: ReplicaId,
    price: i64,
) -> Result<Finished> {
    let release = |columns: &[Column]| {
        counted(set(row, columns), row).col_expr(Column::ReplicaId, Expr::null()).filter(Column::ReplicaId.eq(replica))
    };
    let mut whole = release(&[&OUTPUT[..], &TOKENS, &[Column::Cost], &ENDING].concat())
        .filter(Column::State.eq(TaskState::Working));
    if matches!(row.state, TaskState::Failed | TaskState::Canceled) {
        // Sending the message again is then a new attempt.
        whole = whole.col_expr(Column::RetryKey, Expr::null());
    }
    if ends_turn(db, whole, row, conversation).await? {
        return Ok(Finished::Won);
    }
    // A task that was cancelled first is not charged its price.
    if applies(db, release(&[&OUTPUT[..], &TOKENS].concat()).col_expr(Column::Cost, Expr::val(row.cost - price)))
        .await?
    {
        return Ok(Finished::Canceled);
    }
    Ok(if task::Entity::find_by_id(row.id).one(db).await?.is_none() { Finished::Erased } else { Finished::Already })
}

/// An update of the stored task's `columns` to their values in `row`.
fn set(row: &task::Model, columns: &[Column]) -> UpdateMany<task::Entity> {
    let mut values = <task::ActiveModel as ActiveModelTrait>::default();
    columns.iter().for_each(|&column| values.set(column, sea_orm::ModelTrait::get(row, column)));
    task::Entity::update_many().set(values).filter(Column::Id.eq(row.id))
}

/// Also brings the task's `stored_bytes` up to date, for a write that charges the difference.
fn counted(update: UpdateMany<task::Entity>, row: &task::Model) -> UpdateMany<task::Entity> {
    update.col_expr(Column::StoredBytes, Expr::val(row.bytes()))
}

async fn applies(db: &Transaction, update: UpdateMany<task::Entity>) -> Result<bool> {
    Ok(update.exec(db).await?.rows_affected > 0)
}

/// As [`applies`], for an update to the state in `row`. It queues the task's push notifications, if it has any.
async fn ends_turn(
    db: &Transaction,
    update: UpdateMany<task::Entity>,
    row: &task::Model,
    conversation: &ConversationKey,
) -> Result<bool> {
    let mut update = update.into_query();
    update.returning_col(Column::HasPush);
    let Some(updated) = db.query_all(&update).await?.pop() else { return Ok(false) };
    if updated.try_get_by_index::<bool>(0)? {
        push_rows::notify(db, conversation, (row.id, row.state, row.updated_at), None).await?;
    }
    Ok(true)
}
