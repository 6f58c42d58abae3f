//! What needs a team's attention, for the overview and for alerts.

use std::{cmp::Reverse, time::Duration};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    sea_query::{Expr, ExprTrait},
};
use types::{PartnerId, TeamId, Timestamp, agents::DoorState, overview::Attention, partners::PartnerStatus};

use crate::{
    Result,
    base::time::DAY,
    catalog::door,
    publishing::partners,
    store::{
        rows::{agent, meter, partner},
        scoped::Scoped,
    },
};

const EXPIRY_NOTICE: Duration = DAY.saturating_mul(14);

/// How many doors are open, and a list for each kind of item, the most pressing first.
pub(super) async fn of(db: &impl ConnectionTrait, team: TeamId) -> Result<(i64, [Vec<Attention>; 5])> {
    let (doors_open, silent) = doors(db, team).await?;
    let kinds = [
        silent,
        near_budget(db, team).await?,
        near_task_cap(db, team).await?,
        near_storage_cap(db, team).await?,
        expiring(db, team).await?,
    ];
    Ok((doors_open, kinds))
}

/// How many are open, and those that should be.
async fn doors(db: &impl ConnectionTrait, team: TeamId) -> Result<(i64, Vec<Attention>)> {
    let agents = door::expected_to_answer(db, agent::Entity::owned_by(team)).await?;
    let open = agents.iter().filter(|(_, doors)| doors.state_where_published() == DoorState::Open).count();
    let silent = agents.into_iter().filter_map(|(agent, doors)| match doors.state_where_published() {
        DoorState::Silent { reason } => Some(Attention::SilentDoor { agent: agent.id, name: agent.name, reason }),
        DoorState::Open | DoorState::Closed => None,
    });
    Ok((open as i64, silent.collect()))
}

async fn near_budget(db: &impl ConnectionTrait, team: TeamId) -> Result<Vec<Attention>> {
    let near = near_limit(db, team, this_month(meter::Column::MonthTokens), partner::Column::MonthlyTokens).await?;
    let item = |(partner, name, monthly_tokens, used_tokens)| Attention::NearBudget {
        partner,
        name,
        used_tokens,
        monthly_tokens,
    };
    Ok(near.into_iter().map(item).collect())
}

async fn near_task_cap(db: &impl ConnectionTrait, team: TeamId) -> Result<Vec<Attention>> {
    let near = near_limit(db, team, this_month(meter::Column::MonthTasks), partner::Column::MonthlyTasks).await?;
    let item = |(partner, name, monthly_tasks, used_tasks)| Attention::NearTaskCap {
        partner,
        name,
        used_tasks,
        monthly_tasks,
    };
    Ok(near.into_iter().map(item).collect())
}

async fn near_storage_cap(db: &impl ConnectionTrait, team: TeamId) -> Result<Vec<Attention>> {
    let used = meter::Column::StoredBytes.into_expr().div(1_i64 << 20);
    let near = near_limit(db, team, used, partner::Column::StorageMib).await?;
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
    team: TeamId,
    used: Expr,
    limit: partner::Column,
) -> Result<Vec<(PartnerId, String, i64, i64)>> {
    use partner::Column::{Id, Name};
    let meters = partner::Entity::belongs_to(meter::Entity).from(Id).to(meter::Column::CallerId);
    let near = partner::Entity::owned_by(team)
        .filter(partners::having(Some(PartnerStatus::Active)))
        .join(sea_orm::JoinType::InnerJoin, meters.into())
        .filter(used.clone().mul(5_i64).gte(limit.into_expr().mul(4_i64)));
    let near = near.select_only().columns([Id, Name, limit]).expr(used);
    let mut near: Vec<(PartnerId, String, i64, i64)> = near.into_tuple().all(db).await?;
    near.sort_by_key(|&(id, _, limit, used)| (Reverse(used.saturating_mul(1_000).checked_div(limit)), id));
    Ok(near)
}

async fn expiring(db: &impl ConnectionTrait, team: TeamId) -> Result<Vec<Attention>> {
    use partner::Column::{ExpiresAt, Id, Name, RevokedAt};
    let now = Timestamp::now();
    let soon = ExpiresAt.between(now - EXPIRY_NOTICE, now + EXPIRY_NOTICE);
    let found = partner::Entity::owned_by(team).filter(RevokedAt.is_null()).filter(soon).order_by_asc(ExpiresAt);
    let found = found.select_only().columns([Id, Name, ExpiresAt]).into_tuple().all(db).await?;
    Ok(found
        .into_iter()
        .map(|(partner, name, expires_at)| Attention::KeyExpiring { partner, name, expires_at })
        .collect())
}
