//! A team at a glance.

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    AgentId, Period,
    agents::AgentState,
    overview::{Checklist, Overview},
    partners::PartnerStatus,
    usage::UsageFilter,
};

use crate::{
    Result,
    catalog::door,
    people::Member,
    publishing::partners,
    store::rows::{agent, attachment, link, partner, usage},
    tasks::Tasks,
};

const SHOWN_OF_A_KIND: usize = 10;

pub async fn read(app: &Tasks, member: &Member, period: &Period) -> Result<Overview> {
    let db = &app.db.read;
    let usage = super::usage::report(app, member, &UsageFilter::default(), period).await?;
    let (doors_open, kinds) = super::attention::of(db, member.team()).await?;
    let active = member.rows::<partner::Entity>().filter(partners::having(Some(PartnerStatus::Active)));
    Ok(Overview {
        agents: member
            .rows::<agent::Entity>()
            .filter(agent::Column::State.ne(AgentState::Archived))
            .count(db)
            .await?
            .cast_signed(),
        doors_open,
        partners: active.count(db).await?.cast_signed(),
        usage,
        more_attention: kinds.iter().map(|kind| kind.len().saturating_sub(SHOWN_OF_A_KIND) as i64).sum(),
        attention: kinds.into_iter().flat_map(|kind| kind.into_iter().take(SHOWN_OF_A_KIND)).collect(),
        checklist: checklist(db, member, doors_open > 0).await?,
    })
}

async fn checklist(db: &impl ConnectionTrait, member: &Member, door_opened: bool) -> Result<Checklist> {
    let attached = attachment::Entity::find().filter(belongs_to_agent(attachment::Column::AgentId));
    let linked = link::Entity::find().filter(belongs_to_agent(link::Column::AgentId));
    let linked = Expr::exists(linked.filter(link::Column::RevokedAt.is_null()).into_query());
    let agent_with = async |step: Expr| {
        let found = member.rows::<agent::Entity>().filter(step).order_by_asc(agent::Column::Id);
        found.select_only().column(agent::Column::Id).into_tuple::<AgentId>().one(db).await
    };
    let created = agent_with(Expr::cust("TRUE")).await?;
    let skilled = agent_with(Expr::exists(attached.into_query())).await?;
    let shared = agent_with(linked.or(agent::Column::CardPublic.eq(true))).await?;
    let published = agent_with(door::is_published(None)).await?;

    let callers = member.rows::<partner::Entity>().select_only().column(partner::Column::Id).into_query();
    let answered = usage::Entity::find()
        .filter(usage::Column::TeamId.eq(member.team()))
        .filter(usage::Column::CallerId.in_subquery(callers))
        .filter(Expr::cust("turns > failures"));
    Ok(Checklist {
        agent: published.or(shared).or(skilled).or(created),
        agent_created: created.is_some(),
        skill_attached: skilled.is_some(),
        card_shared: shared.is_some(),
        door_opened,
        key_issued: any(db, member.rows::<partner::Entity>().filter(partners::having(None))).await?,
        call_answered: any(db, answered).await?,
    })
}

fn belongs_to_agent(column: impl ColumnTrait) -> Expr {
    column.into_expr().equals(agent::Column::Id.as_column_ref())
}

async fn any<E: EntityTrait>(db: &impl ConnectionTrait, rows: Select<E>) -> Result<bool> {
    Ok(rows.one(db).await?.is_some())
}
