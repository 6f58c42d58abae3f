//! Walking a conversation's tasks in steps of bounded work, however many and however large they are.
//!
//! A step first reads heads, which cost the same for any task, and then only as many whole tasks as fit a budget.

use std::collections::HashMap;

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{ConversationId, TaskId, Timestamp, tasks::TaskState};

use crate::{
    Error, Result,
    base::paging,
    store::{
        rows::{task, task::Column},
        scoped::Scoped,
    },
    tasks::{TaskRecord, Tasks},
};

/// The content that one step reads or deletes, unless a single task is larger.
pub(crate) const STEP_BYTES: i64 = 4 << 20;

#[derive(FromQueryResult)]
pub(crate) struct Head {
    pub id: TaskId,
    pub updated_at: Timestamp,
    pub text_bytes: i64,
    file_bytes: i64,
    /// False for a task that the step passes over without reading it.
    pub wanted: bool,
}

/// A thread's tasks, newest first.
pub(crate) fn thread(conversation: ConversationId, thread: &str) -> Select<task::Entity> {
    task::Entity::owned_by(conversation).filter(Column::ContextId.eq(thread)).order_by_desc(Column::Id)
}

/// `thread` comes from a request.
pub(crate) fn in_thread(thread: &str) -> Result<Expr> {
    match thread {
        "" => Err(Error::invalid("thread", "The thread must not be empty.")),
        _ if thread.contains('\0') => Err(Error::invalid("thread", "The thread must not contain a NUL character.")),
        _ => Ok(Column::ContextId.eq(thread)),
    }
}

pub(crate) fn in_state(state: TaskState) -> Expr {
    match state {
        TaskState::Completed => Column::State.eq(state),
        _ => not_completed().and(Column::State.eq(state)),
    }
}

/// Spelled out, because SQLite uses a partial index only for its very condition.
pub(crate) fn not_completed() -> Expr {
    Expr::cust("state <> 'completed'")
}

pub(crate) fn latest_first(tasks: Select<task::Entity>, after: Option<(Timestamp, TaskId)>) -> Select<task::Entity> {
    paging::latest_first(tasks, (Expr::col(Column::UpdatedAt), Column::Id), after)
}

/// The heads of the next `most` of `tasks`, or of fewer if the wanted ones would exceed [`STEP_BYTES`], and whether
/// that may have left some.
pub(crate) async fn heads(
    db: &impl ConnectionTrait,
    tasks: Select<task::Entity>,
    wanted: Option<Expr>,
    most: usize,
) -> Result<(Vec<Head>, bool)> {
    let heads = tasks.select_only().columns([Column::Id, Column::UpdatedAt, Column::FileBytes]);
    let heads = heads.expr_as(Expr::cust(task::TEXT_BYTES), "text_bytes");
    let heads = heads.expr_as(wanted.unwrap_or_else(|| Expr::cust("TRUE")), "wanted").limit(most as u64 + 1);
    let mut heads: Vec<Head> = heads.into_model().all(db).await?;
    let mut spent = 0;
    let is_affordable = |head: &&Head| {
        let is_first = spent == 0;
        spent += if head.wanted { head.text_bytes + head.file_bytes } else { 0 };
        is_first || spent <= STEP_BYTES
    };
    let taken = heads.iter().take(most).take_while(is_affordable).count();
    let has_more = taken < heads.len();
    heads.truncate(taken);
    Ok((heads, has_more))
}

/// In the order of `ids`, without any that was deleted meanwhile.
pub(crate) async fn records(db: &impl ConnectionTrait, ids: &[TaskId]) -> Result<Vec<TaskRecord>> {
    let rows = task::Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?;
    in_order(ids.iter().copied(), rows)
}

/// As [`records`], for a caller, once `make_room` has made room for them.
pub(crate) async fn records_with_room(
    app: &Tasks,
    heads: &[Head],
    make_room: impl AsyncFnOnce(usize) -> Result<()>,
) -> Result<Vec<TaskRecord>> {
    let (ids, bytes) = (heads.iter().map(|head| head.id), heads.iter().map(|head| head.text_bytes as usize).sum());
    make_room(bytes).await?;
    in_order(ids.clone(), app.loader.rows(ids.collect(), bytes).await?)
}

fn in_order(ids: impl Iterator<Item = TaskId>, rows: Vec<task::Model>) -> Result<Vec<TaskRecord>> {
    let mut rows: HashMap<TaskId, task::Model> = rows.into_iter().map(|row| (row.id, row)).collect();
    ids.filter_map(|id| rows.remove(&id)).map(TaskRecord::try_from).collect()
}
