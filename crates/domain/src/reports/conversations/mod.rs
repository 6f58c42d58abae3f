//! What partners and visitors asked and were answered, as the team sees it.
//!
//! A conversation's row outlives its tasks, because it is also the only list of who has called an agent. Without
//! tasks it is shown nowhere.

mod declined;
pub(super) mod erase;
mod export;
pub(super) mod indexing;
pub mod retention;
pub mod tasks;
mod view;
mod word_search;

pub use erase::erase;
pub use export::export;
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    ConversationId, Page, PageQuery, PartnerId,
    conversations::{Conversation, ConversationFilter, VISITORS},
    tasks::ConversationKind,
};
pub use word_search::search;

use super::names::Names;
use crate::{
    Error, Result,
    base::paging,
    people::Member,
    store::{
        rows::{agent, conversation, conversation::Column, partner, task},
        scoped::{self, Scoped},
    },
    tasks::{Tasks, scan},
};

/// The latest active first. The search looks at the names of partner and agent.
pub async fn list(
    app: &Tasks,
    member: &Member,
    filter: &ConversationFilter,
    query: &PageQuery,
) -> Result<Page<Conversation>> {
    let db = &app.db.read;
    let limit = paging::limit(query)?;
    let mut found = within(db, member, filter).await?.filter(named(member, query)?);
    if let Some(state) = filter.state {
        found = found.filter(has_task(scan::in_state(state)));
    }
    let order = (Expr::col(Column::LastActiveAt), Column::Id);
    let found =
        paging::latest_first(found, order, paging::time_cursor::<ConversationId>(query)?).limit(limit as u64 + 1);
    let page = paging::cut(found.all(db).await?, limit, |last| paging::cursor_at(last.last_active_at, last.id));
    Ok(Page { items: views(db, page.items).await?, next_cursor: page.next_cursor })
}

pub async fn read(app: &Tasks, member: &Member, id: ConversationId) -> Result<Conversation> {
    describe(&app.db.read, find(&app.db.read, member, id).await?).await
}

/// How many tasks one thread of the conversation has.
pub async fn thread_size(app: &Tasks, member: &Member, id: ConversationId, thread: &str) -> Result<i64> {
    count_thread(&app.db.read, find(&app.db.read, member, id).await?.id, thread).await
}

async fn count_thread(db: &impl ConnectionTrait, id: ConversationId, thread: &str) -> Result<i64> {
    let tasks = task::Entity::owned_by(id).filter(scan::in_thread(thread)?).select_only().column(task::Column::Id);
    Some(tasks.count(db).await?.cast_signed()).filter(|count| *count > 0).ok_or_else(|| Error::not_found("thread"))
}

/// The conversations that the filter keeps, whatever their tasks' states.
async fn within(
    db: &impl ConnectionTrait,
    member: &Member,
    filter: &ConversationFilter,
) -> Result<Select<conversation::Entity>> {
    member.require_more_than_viewer()?;
    // One owner, the narrowest, so that the planner has no wider index to prefer.
    let owner = match (filter.partner, filter.agent) {
        (Some(partner), _) => Column::CallerId.eq(member.find(db, partner).await?.id.0),
        (None, Some(agent)) => Column::AgentId.eq(agent),
        (None, None) => Column::TeamId.eq(member.team()),
    };
    let mut found = conversation::Entity::find().filter(owner).filter(is_shown_to(member));
    found = found.filter(filter.kind.map_or_else(is_external, |kind| Column::Kind.eq(kind)));
    if let Some(agent) = filter.agent {
        found = found.filter(Column::AgentId.eq(member.find(db, agent).await?.id));
    }
    Ok(found)
}

fn is_external() -> Expr {
    Column::Kind.is_in(ConversationKind::EXTERNAL)
}

/// Among a team's conversations: those of partners and visitors, and the member's own chats.
fn is_shown_to(member: &Member) -> Expr {
    let visible = is_external().or(Column::CallerId.eq(member.user().0));
    Column::Tasks.gt(0).and(visible)
}

fn shown_to(member: &Member) -> Result<Select<conversation::Entity>> {
    member.require_more_than_viewer()?;
    Ok(member.rows::<conversation::Entity>().filter(is_shown_to(member)))
}

async fn find(db: &impl ConnectionTrait, member: &Member, id: ConversationId) -> Result<conversation::Model> {
    scoped::find_among(db, shown_to(member)?, id).await
}

fn named(member: &Member, query: &PageQuery) -> Result<Condition> {
    let agent_name = paging::matching(query, &[agent::Column::Name])?;
    if agent_name.is_empty() {
        return Ok(Condition::all());
    }
    let agents = agent::Entity::find().filter(agent::Column::TeamId.eq(member.team())).filter(agent_name);
    let partners = member.rows::<partner::Entity>().filter(paging::matching(query, &[partner::Column::Name])?);
    Ok(Condition::any()
        .add(Column::AgentId.in_subquery(agents.select_only().column(agent::Column::Id).into_query()))
        .add(Column::CallerId.in_subquery(partners.select_only().column(partner::Column::Id).into_query())))
}

/// A condition on a conversation.
fn has_task(such_that: Expr) -> Expr {
    let own = task::Column::ConversationId.into_expr().equals(Column::Id.as_column_ref());
    Expr::exists(task::Entity::find().filter(own).filter(such_that).select_only().column(task::Column::Id).into_query())
}

async fn describe(db: &impl ConnectionTrait, row: conversation::Model) -> Result<Conversation> {
    Ok(views(db, vec![row]).await?.swap_remove(0))
}

/// What the audit calls it.
fn title(conversation: &Conversation) -> String {
    let unnamed = if conversation.kind == ConversationKind::Visitor { VISITORS } else { "Own chat" };
    format!("{} with {}", conversation.partner_name.as_deref().unwrap_or(unnamed), conversation.agent_name)
}

async fn views(db: &impl ConnectionTrait, rows: Vec<conversation::Model>) -> Result<Vec<Conversation>> {
    let names = Names::of(db, rows.iter().map(|row| (row.caller_id, row.agent_id.0))).await?;
    let views = rows.into_iter().map(|row| Conversation {
        id: row.id,
        kind: row.kind,
        agent: row.agent_id,
        agent_name: names.get(row.agent_id.0).unwrap_or_default().into(),
        agent_deleted: names.is_deleted(row.agent_id.0),
        partner: (row.kind == ConversationKind::Partner).then_some(PartnerId(row.caller_id)),
        partner_name: names.get(row.caller_id).filter(|_| row.kind == ConversationKind::Partner).map(Into::into),
        tasks: row.tasks,
        created_at: row.created_at,
        last_active_at: row.last_active_at,
    });
    Ok(views.collect())
}
