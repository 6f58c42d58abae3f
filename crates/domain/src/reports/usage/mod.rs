//! Calls, tokens, cost and latency. All of it comes from the daily roll-ups, and none from the tasks.

mod csv;
mod own;
mod shares;
mod sums;

pub use csv::csv;
pub use own::own;
use sea_orm::EntityTrait;
pub use shares::{by_agent, by_partner};
use sums::{Scope, Sums};
use types::{
    PartnerId, Period, Timestamp,
    usage::{PartnerUsage, UsageDay, UsageFilter, UsageReport},
};

use crate::{
    Result,
    base::time::days_of,
    people::Member,
    store::rows::{meter, partner, usage::Column},
    tasks::Tasks,
};

/// Refuses a period as every report would.
pub fn check_period(period: &Period) -> Result<()> {
    days_of(period).map(drop)
}

pub async fn report(app: &Tasks, member: &Member, filter: &UsageFilter, period: &Period) -> Result<UsageReport> {
    let scope = scope(app, member, filter, period).await?;
    let by_day = scope.sums_by::<Timestamp>(&app.db.read, Column::Day).await?;
    let day = |&day| UsageDay { day, totals: by_day.get(&day).copied().unwrap_or_default().totals() };
    Ok(UsageReport { totals: Sums::of(by_day.values()).totals(), days: scope.days.iter().map(day).collect() })
}

pub async fn this_month(app: &Tasks, member: &Member, partner: PartnerId) -> Result<PartnerUsage> {
    let partner::Model { monthly_tokens, monthly_tasks, storage_mib, .. } = member.find(&app.db.read, partner).await?;
    let stored_bytes =
        meter::Entity::find_by_id(partner.0).one(&app.db.read).await?.map_or(0, |meter| meter.stored_bytes);
    let now = Timestamp::now();
    let period = Period { days: Some(chrono::Datelike::day(&now.utc())), ..Period::default() };
    let totals = report(app, member, &UsageFilter { partner: Some(partner), agent: None }, &period).await?.totals;
    Ok(PartnerUsage {
        since: now.month(),
        resets_at: now.next_month(),
        monthly_tokens,
        monthly_tasks,
        storage_mib,
        stored_bytes,
        totals,
    })
}

async fn scope(app: &Tasks, member: &Member, filter: &UsageFilter, period: &Period) -> Result<Scope> {
    let mut scope = Scope { team: member.team(), days: days_of(period)?, callers: None, agents: None };
    if let Some(partner) = filter.partner {
        scope.callers = Some(vec![member.find(&app.db.read, partner).await?.id.0]);
    }
    if let Some(agent) = filter.agent {
        scope.agents = Some(vec![member.find(&app.db.read, agent).await?.id.0]);
    }
    Ok(scope)
}
