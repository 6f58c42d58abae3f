//! A conversation's threads and tasks.

use std::time::Duration;

use futures::Stream;
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    ConversationId, FileId, Page, PageQuery, TaskId,
    conversations::{MOST_COUNTED_TASKS, Task, TaskFilter, Thread},
    deliveries::Delivery,
    tasks::TaskState,
};

use super::view;
use crate::{
    Error, Result,
    base::paging,
    people::Member,
    store::{
        change::AuditEntry,
        deliveries,
        rows::{conversation, delivery, task, task::Column},
        scoped,
        scoped::Scoped,
    },
    tasks,
    tasks::{Download, TaskRecord, Tasks, scan, scan::Head},
};

/// How many tasks one request looks through where no index can answer it. The cursor goes on from there.
const WINDOW: usize = 2_000;
const READ_AT_ONCE: usize = 250;
/// The least time between two updates of a running task.
const UPDATE_EVERY: Duration = Duration::from_millis(200);

/// The latest changed first, and within one thread the latest begun. A page can be short, or empty, and have a cursor.
pub async fn list(
    app: &Tasks,
    member: &Member,
    conversation: ConversationId,
    filter: &TaskFilter,
    query: &PageQuery,
) -> Result<Page<Task>> {
    let mut tasks = task::Entity::owned_by(super::find(&app.db.read, member, conversation).await?.id);
    let after = paging::time_cursor::<TaskId>(query)?;
    let mut search = paging::search_text(query)?.to_lowercase();
    if let Ok(id) = search.parse::<TaskId>()
        && tasks.clone().filter(Column::Id.eq(id)).one(&app.db.read).await?.is_some()
    {
        (tasks, search) = (tasks.filter(Column::Id.eq(id)), String::new());
    }
    let (tasks, wanted) = match (filter.thread.as_deref().filter(|thread| !thread.is_empty()), filter.state) {
        (Some(thread), state) => {
            let earlier = after.into_iter().fold(tasks, |tasks, (_, id)| tasks.filter(Column::Id.lt(id)));
            (earlier.filter(scan::in_thread(thread)?).order_by_desc(Column::Id), state.map(scan::in_state))
        }
        (None, state @ (None | Some(TaskState::Completed))) => {
            (scan::latest_first(tasks, after), state.map(scan::in_state))
        }
        (None, Some(state)) => (scan::latest_first(tasks.filter(scan::in_state(state)), after), None),
    };
    search_window(app, tasks, wanted, &search, paging::limit(query)?).await
}

/// The latest active first, each with its latest task, which is where the search looks.
pub async fn threads(
    app: &Tasks,
    member: &Member,
    conversation: ConversationId,
    query: &PageQuery,
) -> Result<Page<Thread>> {
    const SAME_THREAD: &str =
        "FROM tasks other WHERE other.conversation_id = tasks.conversation_id AND other.context_id = tasks.context_id";
    let db = &app.db.read;
    let tasks = task::Entity::owned_by(super::find(db, member, conversation).await?.id);
    let is_latest = Expr::cust(format!("NOT EXISTS (SELECT 1 {SAME_THREAD} AND other.id > tasks.id)"));
    let tasks = scan::latest_first(tasks, paging::time_cursor(query)?);
    let page =
        search_window(app, tasks, Some(is_latest), &paging::search_text(query)?.to_lowercase(), paging::limit(query)?)
            .await?;

    let size = format!("(SELECT count(*) FROM (SELECT 1 {SAME_THREAD} LIMIT {MOST_COUNTED_TASKS}) counted)");
    let sizes = task::Entity::find().filter(Column::Id.is_in(page.items.iter().map(|task| task.id)));
    let sizes: Vec<(TaskId, i64)> =
        sizes.select_only().column(Column::Id).expr(Expr::cust(size)).into_tuple().all(db).await?;
    Ok(page.map(|latest| {
        let tasks = sizes.iter().find(|(id, _)| *id == latest.id).map_or(1, |(_, size)| *size);
        Thread { id: latest.view.thread.clone(), tasks, latest }
    }))
}

/// Up to `limit` of the next `tasks` that are `wanted` and mention `search`, within one window.
async fn search_window(
    app: &Tasks,
    tasks: Select<task::Entity>,
    wanted: Option<Expr>,
    search: &str,
    limit: usize,
) -> Result<Page<Task>> {
    let db = &app.db.read;
    let window = if wanted.is_some() || !search.is_empty() { WINDOW } else { limit };
    let (heads, has_more) = scan::heads(db, tasks, wanted, window).await?;
    let cursor = |head: &Head| paging::cursor_at(head.updated_at, head.id);
    let candidates: Vec<TaskId> = heads.iter().filter(|head| head.wanted).map(|head| head.id).collect();
    let mut items = Vec::new();
    for ids in candidates.chunks(if search.is_empty() { limit } else { READ_AT_ONCE }) {
        let read = scan::records(db, ids).await?.into_iter().map(|record| view::whole(tasks::current(app, record)));
        let found = read.filter(|task| search.is_empty() || view::mentions(task, search));
        items.extend(found.take(limit - items.len()).map(view::clipped));
        if let Some(last) = items.get(limit - 1) {
            let is_end = !has_more && candidates.last() == Some(&last.id);
            let next_cursor = heads.iter().find(|head| head.id == last.id).filter(|_| !is_end).map(cursor);
            return Ok(Page { items, next_cursor });
        }
    }
    Ok(Page { items, next_cursor: heads.last().filter(|_| has_more).map(cursor) })
}

/// With the answer so far, if it is running.
pub async fn read(app: &Tasks, member: &Member, id: TaskId) -> Result<Task> {
    let (_, record) = find(app, member, id).await?;
    Ok(view::whole(tasks::current(app, record)))
}

/// Its push notifications, newest first.
pub async fn deliveries(app: &Tasks, member: &Member, id: TaskId, query: &PageQuery) -> Result<Page<Delivery>> {
    let shown = shown_to(member)?.filter(Column::Id.eq(id)).select_only().column(Column::Id);
    shown.into_tuple::<TaskId>().one(&app.db.read).await?.ok_or_else(|| Error::not_found("task"))?;
    deliveries::page(&app.db, delivery::Entity::find().filter(delivery::Column::TaskId.eq(id)), query).await
}

pub async fn download(app: &Tasks, member: &Member, id: TaskId, file: FileId) -> Result<Download> {
    let (_, record) = find(app, member, id).await?;
    tasks::download_from(app, &member.claim(app), &tasks::current(app, record), file).await
}

/// The task as it is, and again as it grows, until its turn has ended.
pub async fn watch(app: &Tasks, member: &Member, id: TaskId) -> Result<impl Stream<Item = Result<Task>> + use<>> {
    let (conversation, record) = find(app, member, id).await?;
    let follower = tasks::follow(app, &member.claim(app), &(&conversation).into(), record).await?;
    Ok(futures::stream::try_unfold(Some((follower, true)), async |following| {
        let Some((mut follower, is_first)) = following else { return Ok(None) };
        if !is_first {
            tokio::join!(follower.changed(), tokio::time::sleep(UPDATE_EVERY));
        }
        // The task is sent whole, so the updates are only skipped.
        let has_ended = loop {
            let mut is_behind = false;
            let has_ended = follower.read(true, |_| is_behind = true)?;
            if has_ended || !is_behind {
                break has_ended;
            }
        };
        let task = view::whole(follower.record(TaskRecord::clone));
        let goes_on = !has_ended && task.view.state == TaskState::Working;
        Ok(Some((task, goes_on.then_some((follower, false)))))
    }))
}

pub async fn cancel(app: &Tasks, member: &Member, id: TaskId) -> Result<Task> {
    member.require_write()?;
    let (conversation, record) = find(app, member, id).await?;
    let (replica, member) = (app.clone(), member.clone());
    // Apart from the request, so that a caller who hangs up cannot leave a cancellation out of the audit.
    let canceling = app.jobs.spawn(async move {
        let canceled = tasks::cancel_in(&replica, (&conversation).into(), record, member.email()).await?;
        let subject = super::title(&super::describe(&replica.db.read, conversation).await?);
        let change = member.begin_change(&replica).await?;
        change.commit(AuditEntry::new("task.canceled", id.0, &subject)).await?;
        Ok(view::whole(canceled))
    });
    canceling.await.map_err(Error::internal)?
}

fn shown_to(member: &Member) -> Result<Select<task::Entity>> {
    let its_own = conversation::Column::Id.into_expr().equals(Column::ConversationId.as_column_ref());
    Ok(task::Entity::find().filter(Expr::exists(super::shown_to(member)?.filter(its_own).into_query())))
}

async fn find(app: &Tasks, member: &Member, id: TaskId) -> Result<(conversation::Model, TaskRecord)> {
    let row = scoped::find_among(&app.db.read, shown_to(member)?, id).await?;
    Ok((super::find(&app.db.read, member, row.conversation_id).await?, row.try_into()?))
}
