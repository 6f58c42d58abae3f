//! Deleting tasks. Usage and meters are kept apart from them, so the spend stays.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, Select,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use types::{ConversationId, TaskId, Timestamp, conversations::Erasure, tasks::TaskState};

use crate::{
    Error, ErrorKind, Result,
    people::Member,
    store::{
        change::AuditEntry,
        db::Scrub,
        rows::{conversation, erasure, meter, task, task::Column, task_file},
        scoped::Scoped,
    },
    tasks,
    tasks::{ConversationKey, TaskError, Tasks, scan, uploads},
};

/// Tasks in one transaction. Few, because incoming messages wait for the same writer.
const DELETED_AT_ONCE: usize = 200;
const CANCELED_AT_ONCE: usize = 32;
/// How long a turn on another replica gets to notice its cancellation, which it can only while its task exists.
const WIND_DOWN: Duration = Duration::from_secs(3);

/// Cancels the tasks that have not ended, and deletes all. The caller's next message begins the conversation anew.
pub async fn erase(app: &Tasks, member: &Member, id: ConversationId, Erasure { thread }: Erasure) -> Result<Scrub> {
    use erasure::Column::{AskedAt, ConversationId, Thread};
    let change = member.begin_change(app).await?;
    let conversation = super::describe(change.db(), super::find(change.db(), member, id).await?).await?;
    let (action, count) = match &thread {
        None => ("conversation.erased", conversation.tasks),
        Some(thread) => ("conversation.thread_erased", super::count_thread(change.db(), id, thread).await?),
    };
    let erasure =
        erasure::Model { conversation_id: id, thread: thread.unwrap_or_default(), asked_at: Timestamp::now() };
    let renew = OnConflict::columns([ConversationId, Thread]).update_column(AskedAt).to_owned();
    let store = erasure::Entity::insert(erasure.clone().into_active_model()).on_conflict(renew);
    store.exec_without_returning(change.db()).await?;
    change
        .commit(AuditEntry::new(action, id.0, &super::title(&conversation)).detail(format!("tasks: {count}")))
        .await?;
    // Apart from the request, so that it goes on when the caller hangs up.
    app.jobs.spawn(carry_out(app.clone(), erasure)).await.map_err(Error::internal)?
}

pub(super) async fn carry_out(app: Tasks, erasure: erasure::Model) -> Result<Scrub> {
    let id = erasure.conversation_id;
    let mut erased = Column::CreatedAt.lte(erasure.asked_at);
    if !erasure.thread.is_empty() {
        erased = erased.and(scan::in_thread(&erasure.thread)?);
    }
    let tasks = task::Entity::owned_by(id).filter(erased.clone());
    let conversation = conversation::Entity::find_by_id(id).one(&app.db.read).await?;
    let conversation = conversation.ok_or_else(|| Error::not_found("conversation"))?;
    // Waiting tasks first, since a reply can make one a working task.
    for state in [TaskState::InputRequired, TaskState::Working] {
        cancel_all(&app, (&conversation).into(), tasks.clone().filter(scan::in_state(state))).await?;
    }
    delete(&app, id, Condition::all().add(erased)).await?;
    let done = erasure::Entity::delete_by_id((id, erasure.thread));
    done.filter(erasure::Column::AskedAt.eq(erasure.asked_at)).exec(&app.db.write).await?;
    Ok(app.db.scrub().await?)
}

async fn cancel_all(app: &Tasks, conversation: ConversationKey, tasks: Select<task::Entity>) -> Result<()> {
    let ids: Vec<TaskId> = tasks.select_only().column(Column::Id).into_tuple().all(&app.db.read).await?;
    let canceling = stream::iter(ids).map(|id| cancel(app, conversation, id));
    canceling.buffer_unordered(CANCELED_AT_ONCE).try_collect().await
}

async fn cancel(app: &Tasks, conversation: ConversationKey, id: TaskId) -> Result<()> {
    let Some(record) = scan::records(&app.db.read, &[id]).await?.pop() else { return Ok(()) };
    if let Err(TaskError::Failed(error)) = tasks::cancel_in(app, conversation, record, "an erasure").await {
        return Err(error);
    }
    let unfinished = task::Entity::find_by_id(id).filter(Column::ReplicaId.is_not_null());
    let unfinished = unfinished.select_only().column(Column::Id);
    let deadline = Timestamp::now() + WIND_DOWN;
    while Timestamp::now() < deadline && unfinished.clone().into_tuple::<TaskId>().one(&app.db.read).await?.is_some() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

/// Deletes the tasks of `conversation` that meet `wanted`, a few per transaction.
pub(in crate::reports) async fn delete(app: &Tasks, conversation: ConversationId, wanted: Condition) -> Result<()> {
    let oldest_first = task::Entity::owned_by(conversation).filter(wanted.clone()).order_by_asc(Column::UpdatedAt);
    while !app.jobs.stopping.is_cancelled() {
        let (heads, has_more) = scan::heads(&app.db.read, oldest_first.clone(), None, DELETED_AT_ONCE).await?;
        let db = app.db.begin_write().await?;
        // A task may have been resumed since its head was read.
        let these =
            task::Entity::find().filter(wanted.clone()).filter(Column::Id.is_in(heads.iter().map(|head| head.id)));
        let these = these.select_only().columns([Column::Id, Column::StoredBytes]).lock_exclusive();
        let (ids, sizes): (Vec<TaskId>, Vec<i64>) =
            these.into_tuple::<(TaskId, i64)>().all(&db).await?.into_iter().unzip();
        let had_files = uploads::detach(&db, task_file::Column::TaskId.is_in(ids.clone())).await?;
        let deleted = task::Entity::delete_many().filter(Column::Id.is_in(ids)).exec(&db).await?.rows_affected;
        let count = conversation::Column::Tasks;
        let lower = conversation::Entity::update_many().col_expr(count, Expr::col(count).sub(deleted.cast_signed()));
        lower.filter(conversation::Column::Id.eq(conversation)).exec(&db).await?;
        release_storage(&db, conversation, sizes.iter().sum()).await?;
        db.commit().await?;
        app.db.checkpoint().await;
        if had_files {
            uploads::delete_discarded(app).await?;
        }
        if !has_more {
            return Ok(());
        }
    }
    Err(Error::new(ErrorKind::Unavailable, "This server is shutting down. The deletion goes on after its restart."))
}

async fn release_storage(db: &impl ConnectionTrait, conversation: ConversationId, bytes: i64) -> Result<()> {
    let caller = conversation::Entity::find_by_id(conversation).select_only().column(conversation::Column::CallerId);
    let stored = meter::Column::StoredBytes;
    let lower = meter::Entity::update_many().col_expr(stored, Expr::col(stored).sub(bytes));
    lower.filter(meter::Column::CallerId.in_subquery(caller.into_query())).exec(db).await?;
    Ok(())
}
