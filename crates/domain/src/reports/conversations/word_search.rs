//! Finding tasks across a team's conversations, by the words that were asked and answered.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Order, Query, SelectStatement},
};
use types::{
    PageQuery, TaskId,
    conversations::{ConversationFilter, FoundTask, FoundTasks, Task},
};

use super::{indexing, view};
use crate::{
    Result,
    base::{off_the_runtime, paging},
    people::Member,
    store::rows::{conversation, task, task::Column},
    tasks::{Tasks, scan},
};

/// How long a search spends on tasks that are not indexed yet.
const CATCHING_UP: Duration = Duration::from_millis(250);
const LATEST_ROWS: u64 = 2_000;
/// Of an excerpt, before and after the word that was found.
const CONTEXT_BYTES: (usize, usize) = (60, 160);

/// The tasks that have every word of the search, the latest begun first. A running task is found once its turn ends.
pub async fn search(
    app: &Tasks,
    member: &Member,
    filter: &ConversationFilter,
    query: &PageQuery,
) -> Result<FoundTasks> {
    let (db, limit) = (&app.db.read, paging::limit(query)?);
    let text = paging::search_text(query)?;
    let terms = search::terms(&text);
    let before = query.cursor.as_deref().filter(|cursor| !cursor.is_empty());
    let before = before.map_or(Ok(i64::MAX), str::parse).map_err(|_| paging::bad_cursor())?;
    let within = super::within(db, member, filter).await?.select_only().column(conversation::Column::Id).into_query();
    if terms.is_empty() {
        return Ok(FoundTasks { too_common: text.chars().any(char::is_alphanumeric), ..FoundTasks::default() });
    }
    let indexing = catch_up(app, within.clone()).await?;

    let digests = Vec::from_iter(terms.iter().map(|term| indexing::digest(member.team(), term))).join(" ");
    let attempts = match app.db.is_shared() {
        // PostgreSQL's index gives its matches in no order, so a common word is found sooner without it.
        true => vec![among_latest(&digests, before), in_gin_index(&digests, before)],
        false => vec![in_fts_index(&digests, before)],
    };
    let mut rows = Vec::new();
    for mut found in attempts {
        found.column("task_id").cross_join(task::Entity).and_where(Expr::cust("tasks.id = task_id"));
        // As `EXISTS`, it gives no planner the idea of walking the conversations' tasks instead of the index.
        within_each(&mut found, within.clone()).and_where_option(filter.state.map(|state| Column::State.eq(state)));
        rows = db.query_all(found.limit(limit as u64 + 1)).await?;
        if rows.len() > limit {
            break;
        }
    }
    let rows = rows.iter().map(|row| Ok((row.try_get_by_index(0)?, row.try_get_by_index(1)?)));
    let page = paging::cut(rows.collect::<Result<Vec<(i64, TaskId)>>>()?, limit, |(place, _)| place.to_string());

    let mut ids = Vec::from_iter(page.items.iter().map(|(_, id)| *id));
    let mut items = Vec::new();
    while !ids.is_empty() {
        items.extend(describe(app, take_affordable(db, &mut ids).await?, &terms).await?);
    }
    Ok(FoundTasks { items, next_cursor: page.next_cursor, indexing, too_common: false })
}

/// Returns whether tasks of these conversations are still waiting.
async fn catch_up(app: &Tasks, conversations: SelectStatement) -> Result<bool> {
    let (waiting, began) =
        (indexing::waiting().filter(Column::ConversationId.in_subquery(conversations)), Instant::now());
    while indexing::step(app, waiting.clone()).await? {
        if began.elapsed() > CATCHING_UP {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Like the two below, it selects the place of each row that has all `digests`, from `before` backwards.
fn in_fts_index(digests: &str, before: i64) -> SelectStatement {
    let (mut found, place) = (Query::select(), Expr::cust("word_index.rowid"));
    // Unlike any other join, SQLite never turns a cross join around.
    found.from("word_index").cross_join("task_words").and_where(Expr::cust("place = word_index.rowid"));
    found.and_where(Expr::cust_with_values("word_index MATCH ?", [digests])).and_where(place.clone().lt(before));
    found.expr(place.clone()).order_by_expr(place, Order::Desc).take()
}

fn among_latest(digests: &str, before: i64) -> SelectStatement {
    let mut latest = Query::select();
    latest.columns(["place", "task_id", "words"]).from("task_words").and_where(Expr::col("place").lt(before));
    by_place(latest.order_by("place", Order::Desc).limit(LATEST_ROWS).take()).and_where(has_all(digests)).take()
}

/// `+ 0` and the offset keep the planner from walking every team's rows in the order of their places.
fn in_gin_index(digests: &str, before: i64) -> SelectStatement {
    let (mut matches, place) = (Query::select(), Expr::cust("place + 0"));
    matches.expr_as(place.clone(), "place").column("task_id").from("task_words").and_where(has_all(digests));
    by_place(matches.and_where(place.clone().lt(before)).order_by_expr(place, Order::Desc).offset(0).take())
}

fn by_place(rows: SelectStatement) -> SelectStatement {
    Query::select().column("place").from_subquery(rows, "filed").order_by("place", Order::Desc).take()
}

fn has_all(digests: &str) -> Expr {
    Expr::cust_with_values("string_to_array(words, ' ') @> string_to_array($1, ' ')", [digests])
}

fn within_each(found: &mut SelectStatement, mut conversations: SelectStatement) -> &mut SelectStatement {
    conversations.and_where(conversation::Column::Id.into_expr().equals(Column::ConversationId.as_column_ref()));
    found.and_where(Expr::exists(conversations))
}

/// As many of the first `ids` as one step may read.
async fn take_affordable(db: &impl ConnectionTrait, ids: &mut Vec<TaskId>) -> Result<Vec<TaskId>> {
    let these = task::Entity::find().filter(Column::Id.is_in(ids.clone()));
    let (_, is_too_much) = scan::heads(db, these, None, ids.len()).await?;
    Ok(ids.drain(..if is_too_much { 1 } else { ids.len() }).collect())
}

async fn describe(app: &Tasks, ids: Vec<TaskId>, terms: &BTreeSet<String>) -> Result<Vec<FoundTask>> {
    let (db, terms) = (&app.db.read, terms.clone());
    let records = scan::records(db, &ids).await?;
    let theirs = conversation::Column::Id.is_in(records.iter().map(|record| record.conversation));
    let conversations = super::views(db, conversation::Entity::find().filter(theirs).all(db).await?).await?;
    let found = records.into_iter().map(view::whole).filter_map(move |task| {
        let conversation = conversations.iter().find(|conversation| conversation.id == task.conversation)?.clone();
        Some(FoundTask { excerpt: excerpt(&task, &terms), task: view::clipped(task), conversation })
    });
    off_the_runtime(|| Ok(found.collect())).await
}

/// From the answer if that has one of the words, since a list shows the question anyway.
fn excerpt(task: &Task, terms: &BTreeSet<String>) -> String {
    let mut texts = [task.view.answer.as_str().into()].into_iter().chain(view::texts(task));
    let Some((text, at)) = texts.find_map(|text| search::find_term(&text, terms).map(|at| (text, at))) else {
        return String::new();
    };
    let start = text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES.0));
    let end = text.floor_char_boundary(at + CONTEXT_BYTES.1);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    [dots(start > 0), text[start..end].trim(), dots(end < text.len())].concat()
}
