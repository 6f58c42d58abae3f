use leptos::prelude::*;
use types::{
    PartnerId, Result,
    usage::{PartnerUsage, UsageFilter},
};

use super::{read, tab};
use crate::{
    pages::{period::PeriodChoice, usage::*, usage_shares},
    request::MemberRequest,
    screen::Screen,
};

pub async fn page(request: MemberRequest, id: PartnerId) -> Result<Screen> {
    let partner = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let choice = PeriodChoice::of(&query)?;
    let period = choice.period();
    let filter = UsageFilter { partner: Some(id), agent: None };
    let month = domain::reports::usage::this_month(&app, &member, id).await?;
    let report = domain::reports::usage::report(&app, &member, &filter, &period).await?;
    let order = usage_shares::order(&query)?;
    let agents = domain::reports::usage::by_agent(&app, &member, &filter, &period, order, &query.page()).await?;
    Ok(tab(team, &partner, "Usage", move || {
        view! {
            {choice.controls(team, &query, &filter)}
            <dl class="figures">{headline(&report.totals)}{limits(&month)}</dl>
            {charts(&report)}
            {usage_shares::by_agent(team, &query, agents, &report.totals)}
        }
    }))
}

fn limits(month: &PartnerUsage) -> Vec<AnyView> {
    let PartnerUsage { totals, resets_at, .. } = *month;
    let limits = MonthlyLimits {
        tokens: (totals.tokens(), month.monthly_tokens),
        tasks: (totals.tasks, month.monthly_tasks),
        storage: (month.stored_bytes, month.storage_mib),
        resets_at,
    };
    limits.figures()
}
