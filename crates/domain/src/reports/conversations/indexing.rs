//! Files each task under its words, after its turn and apart from it, so that no message waits for that.

use std::{collections::HashMap, time::Duration};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use sha2::{Digest, Sha256};
use types::{ConversationId, TaskId, TeamId};

use super::{declined, view};
use crate::{
    Result,
    base::off_the_runtime,
    store::rows::{conversation, task, task::Column, task_words},
    tasks::{TaskRecord, Tasks, scan},
};

pub(crate) const PAUSE: Duration = Duration::from_secs(1);
const TASKS_PER_STEP: usize = 250;
/// A novel has about as many different words.
const MOST_WORDS: usize = 20_000;
/// Below the milliseconds of a task's beginning, in its `place`.
const RANDOM_BITS: u32 = 20;

type Conversations = HashMap<ConversationId, conversation::Model>;

/// The condition is spelled out, because SQLite uses a partial index only for its very condition.
pub(in crate::reports) fn waiting() -> Select<task::Entity> {
    task::Entity::find().filter(Expr::cust("NOT is_indexed AND replica_id IS NULL"))
}

/// While callers send or read it takes one step a time, and leaves the writer and the cores to them.
pub(crate) async fn catch_up(app: Tasks) -> Result<()> {
    let requests = app.generations.requests();
    while step(&app, waiting()).await? && app.generations.requests() == requests && !app.jobs.stopping.is_cancelled() {}
    Ok(())
}

/// Indexes some of the `waiting` tasks, and says whether that may have left any.
pub(in crate::reports) async fn step(app: &Tasks, waiting: Select<task::Entity>) -> Result<bool> {
    let db = &app.db.read;
    let (heads, has_more) = scan::heads(db, waiting, None, TASKS_PER_STEP).await?;
    if heads.is_empty() {
        return Ok(false);
    }
    let records = scan::records(db, &Vec::from_iter(heads.iter().map(|head| head.id))).await?;
    let conversations = conversations_of(db, &records).await?;
    let versions = Vec::from_iter(records.iter().map(|record| (record.id, record.updated_at)));
    let to_rows = move || {
        let declined = records.iter().filter_map(|task| declined::row(conversations.get(&task.conversation)?, task));
        let declined = Vec::from_iter(declined);
        Ok((Vec::from_iter(records.into_iter().map(|record| row(&conversations, record))), declined))
    };
    let (mut rows, mut declined) = off_the_runtime(to_rows).await?;
    // SQLite's index is written out whenever a place is lower than the one before.
    rows.sort_by_key(|row| row.place);

    let db = app.db.begin_write().await?;
    let unchanged = Expr::tuple([Expr::col(Column::Id), Expr::col(Column::UpdatedAt)]).in_tuples(versions);
    let mut claim =
        mark(true).filter(Column::Id.is_in(heads.iter().map(|head| head.id))).filter(unchanged).into_query();
    let claim = claim.and_where(Column::IsIndexed.eq(false)).returning_col(Column::Id);
    let claimed = ids(db.query_all(claim).await?)?;
    rows.retain(|row| claimed.contains(&row.task_id));
    declined.retain(|row| claimed.contains(&row.task_id));
    declined::store(&db, declined).await?;
    if !rows.is_empty() {
        task_words::Entity::delete_many().filter(task_words::Column::TaskId.is_in(claimed.clone())).exec(&db).await?;
        let mut insert =
            task_words::Entity::insert_many(rows.into_iter().map(IntoActiveModel::into_active_model)).into_query();
        let insert =
            insert.on_conflict(OnConflict::new().do_nothing().to_owned()).returning_col(task_words::Column::TaskId);
        let stored = ids(db.query_all(insert).await?)?;
        // Their place was taken, and the next step draws another.
        let displaced = claimed.into_iter().filter(|id| !stored.contains(id));
        mark(false).filter(Column::Id.is_in(displaced)).exec(&db).await?;
    }
    db.commit().await?;
    Ok(has_more)
}

/// It differs by team, so a search reads no other team's entries.
pub(super) fn digest(team: TeamId, term: &str) -> String {
    hex::encode(&Sha256::new_with_prefix(team.0).chain_update(term).finalize()[..6])
}

fn row(conversations: &Conversations, record: TaskRecord) -> task_words::Model {
    let team = conversations.get(&record.conversation).map_or(TeamId::NIL, |conversation| conversation.team_id);
    let place = record.created_at.0 << RANDOM_BITS | rand::random_range(0..1 << RANDOM_BITS);
    let task = view::whole(record);
    let terms = search::filing_terms(view::texts(&task), MOST_WORDS);
    let words = Vec::from_iter(terms.iter().map(|term| digest(team, term))).join(" ");
    task_words::Model { place, task_id: task.id, words }
}

async fn conversations_of(db: &impl ConnectionTrait, records: &[TaskRecord]) -> Result<Conversations> {
    let ids = records.iter().map(|record| record.conversation);
    let found = conversation::Entity::find().filter(conversation::Column::Id.is_in(ids)).all(db).await?;
    Ok(found.into_iter().map(|conversation| (conversation.id, conversation)).collect())
}

fn mark(is_indexed: bool) -> sea_orm::UpdateMany<task::Entity> {
    task::Entity::update_many().col_expr(Column::IsIndexed, Expr::val(is_indexed))
}

fn ids(rows: Vec<sea_orm::QueryResult>) -> Result<Vec<TaskId>> {
    Ok(rows.iter().map(|row| row.try_get_by_index(0)).collect::<Result<_, _>>()?)
}
