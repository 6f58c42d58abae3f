//! What partners asked and were answered, as the team sees it.
//!
//! A conversation's row outlives its tasks, because it is also the only list of who has called an agent. Without
//! tasks it is shown nowhere.

mod erase;
mod export;
pub(crate) mod retention;
pub(crate) mod scan;
pub mod tasks;
mod view;

use std::collections::HashMap;

pub use erase::erase;
pub use export::export;
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    ConversationId, Page, PageQuery, PartnerId,
    conversations::{Conversation, ConversationFilter},
    tasks::ConversationKind,
};
use uuid::Uuid;

use crate::{
    App, Error, Result,
    access::Member,
    paging, partners,
    rows::{
        agent,
        conversation::{self, Column},
        partner, task,
    },
};

/// The latest active first. The search looks at the names of partner and agent.
pub async fn list(
    app: &App,
    member: &Member,
    filter: &ConversationFilter,
    query: &PageQuery,
) -> Result<Page<Conversation>> {
    let db = &app.db.read;
    let limit = paging::limit(query)?;
    // One owner, the narrowest, so that the planner has no wider index to prefer.
    let owner = match (filter.partner, filter.agent) {
        (Some(partner), _) => Column::CallerId.eq(partners::find(db, member, partner).await?.id.0),
        (None, Some(agent)) => Column::AgentId.eq(agent),
        (None, None) => Column::TeamId.eq(member.team()),
    };
    let mut found = shown_to(member).filter(owner).filter(named(member, query)?);
    found = found.filter(Column::Kind.eq(filter.kind.unwrap_or(ConversationKind::Partner)));
    if let Some(agent) = filter.agent {
        found = found.filter(Column::AgentId.eq(member.agent(db, agent).await?.id));
    }
    if let Some(state) = filter.state {
        found = found.filter(has_task(scan::in_state(state)));
    }
    if let Some((at, id)) = paging::time_cursor::<ConversationId>(query)? {
        let place = Expr::tuple([Expr::col(Column::LastActiveAt), Expr::col(Column::Id)]);
        found = found.filter(place.lt(Expr::tuple([at.into(), id.into()])));
    }
    let found = found.order_by_desc(Column::LastActiveAt).order_by_desc(Column::Id).limit(limit as u64 + 1);
    let page = paging::cut(found.all(db).await?, limit, |last| paging::cursor_at(last.last_active_at, last.id));
    Ok(Page { items: views(db, page.items).await?, next_cursor: page.next_cursor })
}

pub async fn read(app: &App, member: &Member, id: ConversationId) -> Result<Conversation> {
    describe(&app.db.read, find(&app.db.read, member, id).await?).await
}

/// Partners' conversations and the member's own chats, in any team.
fn shown_to(member: &Member) -> Select<conversation::Entity> {
    let visible = Column::Kind.eq(ConversationKind::Partner).or(Column::CallerId.eq(member.user().0));
    conversation::Entity::find().filter(Column::Tasks.gt(0)).filter(visible)
}

async fn find(db: &impl ConnectionTrait, member: &Member, id: ConversationId) -> Result<conversation::Model> {
    let found = shown_to(member).filter(Column::Id.eq(id)).one(db).await?;
    found.filter(|row| row.team_id == member.team()).ok_or_else(|| Error::not_found("conversation"))
}

fn named(member: &Member, query: &PageQuery) -> Result<Condition> {
    let agent_name = paging::matching(query, &[agent::Column::Name])?;
    if agent_name.is_empty() {
        return Ok(Condition::all());
    }
    let agents = agent::Entity::find().filter(agent::Column::TeamId.eq(member.team())).filter(agent_name);
    let partners = partners::of_team(member).filter(paging::matching(query, &[partner::Column::Name])?);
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
    format!("{} with {}", conversation.partner_name.as_deref().unwrap_or("Own chat"), conversation.agent_name)
}

async fn views(db: &impl ConnectionTrait, rows: Vec<conversation::Model>) -> Result<Vec<Conversation>> {
    let names = Names::of(db, rows.iter().map(|row| (row.caller_id, row.agent_id.0))).await?;
    let views = rows.into_iter().map(|row| Conversation {
        id: row.id,
        kind: row.kind,
        agent: row.agent_id,
        agent_name: names.get(row.agent_id.0).unwrap_or_default().into(),
        partner: (row.kind == ConversationKind::Partner).then_some(PartnerId(row.caller_id)),
        partner_name: names.get(row.caller_id).map(Into::into),
        tasks: row.tasks,
        created_at: row.created_at,
        last_active_at: row.last_active_at,
    });
    Ok(views.collect())
}

/// The names of partners and agents, also of revoked and deleted ones. A member has none here.
pub(crate) struct Names(HashMap<Uuid, String>);

impl Names {
    pub async fn of(db: &impl ConnectionTrait, callers_and_agents: impl Iterator<Item = (Uuid, Uuid)>) -> Result<Self> {
        let (callers, agents): (Vec<_>, Vec<_>) = callers_and_agents.unzip();
        let partners = partner::Entity::find().filter(partner::Column::Id.is_in(callers)).select_only();
        let partners = partners.columns([partner::Column::Id, partner::Column::Name]).into_tuple().all(db).await?;
        let agents = agent::Entity::find().filter(agent::Column::Id.is_in(agents)).select_only();
        let agents = agents.columns([agent::Column::Id, agent::Column::Name]).into_tuple().all(db).await?;
        Ok(Self(partners.into_iter().chain(agents).collect()))
    }

    pub fn get(&self, id: Uuid) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }
}
