//! A team at a glance.

use std::{cmp::Reverse, time::Duration};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    AgentId, PartnerId, Period, Timestamp,
    agents::{AgentState, DoorState},
    overview::{Attention, Checklist, Overview},
    partners::PartnerStatus,
    usage::UsageFilter,
};

use crate::{
    Result,
    base::time::DAY,
    catalog::door,
    people::Member,
    publishing::partners,
    store::rows::{agent, attachment, link, meter, partner, usage},
    tasks::Tasks,
};

const SHOWN_OF_A_KIND: usize = 10;
const EXPIRY_NOTICE: Duration = DAY.saturating_mul(14);

pub async fn read(app: &Tasks, member: &Member, period: &Period) -> Result<Overview> {
    let db = &app.db.read;
    let usage = super::usage::report(app, member, &UsageFilter::default(), period).await?;
    let (doors_open, silent) = doors(db, member).await?;
    let kinds = [
        silent,
        near_budget(db, member).await?,
        near_task_cap(db, member).await?,
        near_storage_cap(db, member).await?,
        expiring(db, member).await?,
    ];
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

/// How many are open, and those that should be.
async fn doors(db: &impl ConnectionTrait, member: &Member) -> Result<(i64, Vec<Attention>)> {
    let agents = door::expected_to_answer(db, member.rows::<agent::Entity>()).await?;
    let open = agents.iter().filter(|(_, doors)| doors.state_where_published() == DoorState::Open).count();
    let silent = agents.into_iter().filter_map(|(agent, doors)| match doors.state_where_published() {
        DoorState::Silent { reason } => Some(Attention::SilentDoor { agent: agent.id, name: agent.name, reason }),
        DoorState::Open | DoorState::Closed => None,
    });
    Ok((open as i64, silent.collect()))
}

async fn near_budget(db: &impl ConnectionTrait, member: &Member) -> Result<Vec<Attention>> {
    let near = near_limit(db, member, this_month(meter::Column::MonthTokens), partner::Column::MonthlyTokens).await?;
    let item = |(partner, name, monthly_tokens, used_tokens)| Attention::NearBudget {
        partner,
        name,
        used_tokens,
        monthly_tokens,
    };
    Ok(near.into_iter().map(item).collect())
}

async fn near_task_cap(db: &impl ConnectionTrait, member: &Member) -> Result<Vec<Attention>> {
    let near = near_limit(db, member, this_month(meter::Column::MonthTasks), partner::Column::MonthlyTasks).await?;
    let item = |(partner, name, monthly_tasks, used_tasks)| Attention::NearTaskCap {
        partner,
        name,
        used_tasks,
        monthly_tasks,
    };
    Ok(near.into_iter().map(item).collect())
}

async fn near_storage_cap(db: &impl ConnectionTrait, member: &Member) -> Result<Vec<Attention>> {
    let used = meter::Column::StoredBytes.into_expr().div(1_i64 << 20);
    let near = near_limit(db, member, used, partner::Column::StorageMib).await?;
    let item =
        |(partner, name, storage_mib, used_mib)| Attention::NearStorageCap { partner, name, used_mib, storage_mib };
    Ok(near.into_iter().map(item).collect())
}

/// Nothing, if the meter was last drawn on in an earlier month.
fn this_month(count: meter::Column) -> Expr {
    Expr::case(meter::Column::Month.eq(Timestamp::now().month()), count.into_expr()).finally(0_i64).into()
}

/// The active partners at four fifths of a limit or more, the fullest first: id, name, limit and use.
async fn near_limit(
    db: &impl ConnectionTrait,
    member: &Member,
    used: Expr,
    limit: partner::Column,
) -> Result<Vec<(PartnerId, String, i64, i64)>> {
    use partner::Column::{Id, Name};
    let meters = partner::Entity::belongs_to(meter::Entity).from(Id).to(meter::Column::CallerId);
    let near = member
        .rows::<partner::Entity>()
        .filter(partners::having(Some(PartnerStatus::Active)))
        .join(sea_orm::JoinType::InnerJoin, meters.into())
        .filter(used.clone().mul(5_i64).gte(limit.into_expr().mul(4_i64)));
    let near = near.select_only().columns([Id, Name, limit]).expr(used);
    let mut near: Vec<(PartnerId, String, i64, i64)> = near.into_tuple().all(db).await?;
    near.sort_by_key(|&(id, _, limit, used)| (Reverse(used.saturating_mul(1_000).checked_div(limit)), id));
    Ok(near)
}

async fn expiring(db: &impl ConnectionTrait, member: &Member) -> Result<Vec<Attention>> {
    use partner::Column::{ExpiresAt, Id, Name, RevokedAt};
    let now = Timestamp::now();
    let soon = ExpiresAt.between(now - EXPIRY_NOTICE, now + EXPIRY_NOTICE);
    let found = member.rows::<partner::Entity>().filter(RevokedAt.is_null()).filter(soon).order_by_asc(ExpiresAt);
    let found = found.select_only().columns([Id, Name, ExpiresAt]).into_tuple().all(db).await?;
    Ok(found
        .into_iter()
        .map(|(partner, name, expires_at)| Attention::KeyExpiring { partner, name, expires_at })
        .collect())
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
