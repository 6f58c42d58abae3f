//! Calls, tokens, cost and latency. All of it comes from the daily roll-ups, and none from the tasks.

mod csv;
mod sums;

pub use csv::csv;
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use sums::{Scope, Sums};
use types::{
    Page, PageQuery, PartnerId, Period, Timestamp,
    usage::{PartnerUsage, UsageDay, UsageFilter, UsageReport, UsageShare},
};
use uuid::Uuid;

use crate::{
    Result,
    base::{paging, time::days_of},
    people::Member,
    store::rows::{agent, conversation, partner, usage::Column},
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
    let partner::Model { monthly_tokens, monthly_tasks, .. } = member.find(&app.db.read, partner).await?;
    let now = Timestamp::now();
    let period = Period { days: Some(chrono::Datelike::day(&now.utc())), ..Period::default() };
    let totals = report(app, member, &UsageFilter { partner: Some(partner), agent: None }, &period).await?.totals;
    Ok(PartnerUsage { since: now.month(), resets_at: now.next_month(), monthly_tokens, monthly_tasks, totals })
}

/// The partners that have ever called, newest first, each with its use in the period.
pub async fn by_partner(
    app: &Tasks,
    member: &Member,
    filter: &UsageFilter,
    period: &Period,
    query: &PageQuery,
) -> Result<Page<UsageShare>> {
    let scope = scope(app, member, filter, period).await?;
    let callers = member.rows::<partner::Entity>().filter(has_talked(
        filter,
        conversation::Column::CallerId,
        partner::Column::Id,
    ));
    let page = names(app, callers, partner::Column::Id, partner::Column::Name, query).await?;
    let scope = Scope { callers: Some(page.items.iter().map(|(id, _)| *id).collect()), ..scope };
    shares(app, page, &scope, Column::CallerId).await
}

/// The agents that have ever been called, newest first, each with its use in the period.
pub async fn by_agent(
    app: &Tasks,
    member: &Member,
    filter: &UsageFilter,
    period: &Period,
    query: &PageQuery,
) -> Result<Page<UsageShare>> {
    let scope = scope(app, member, filter, period).await?;
    // The deleted ones too, or the shares would not add up.
    let called = agent::Entity::find().filter(agent::Column::TeamId.eq(member.team()));
    let called = called.filter(has_talked(filter, conversation::Column::AgentId, agent::Column::Id));
    let page = names(app, called, agent::Column::Id, agent::Column::Name, query).await?;
    let scope = Scope { agents: Some(page.items.iter().map(|(id, _)| *id).collect()), ..scope };
    shares(app, page, &scope, Column::AgentId).await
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

/// Whether the partner or agent with this `id` is the `side` of a conversation within the filter.
fn has_talked(filter: &UsageFilter, side: conversation::Column, id: impl ColumnTrait) -> Expr {
    let within = conversation::Entity::find()
        .apply_if(filter.partner, |found, partner| found.filter(conversation::Column::CallerId.eq(partner.0)))
        .apply_if(filter.agent, |found, agent| found.filter(conversation::Column::AgentId.eq(agent)))
        .select_only()
        .column(side);
    if *filter == UsageFilter::default() {
        Expr::exists(within.filter(side.into_expr().equals(id.as_column_ref())).into_query())
    } else {
        id.in_subquery(within.into_query())
    }
}

async fn names<E: EntityTrait>(
    app: &Tasks,
    rows: Select<E>,
    id: E::Column,
    name: E::Column,
    query: &PageQuery,
) -> Result<Page<(Uuid, String)>> {
    let window = paging::window(rows.filter(paging::matching(query, &[name])?), id, query)?;
    let found: Vec<(Uuid, String)> = window.select_only().columns([id, name]).into_tuple().all(&app.db.read).await?;
    Ok(paging::cut(found, paging::limit(query)?, |(id, _)| id.to_string()))
}

async fn shares(app: &Tasks, page: Page<(Uuid, String)>, scope: &Scope, key: Column) -> Result<Page<UsageShare>> {
    let sums = scope.sums_by::<Uuid>(&app.db.read, key).await?;
    Ok(page.map(|(id, name)| UsageShare { id, name, totals: sums.get(&id).copied().unwrap_or_default().totals() }))
}
