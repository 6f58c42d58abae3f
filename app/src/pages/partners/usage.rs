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
    ui::*,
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
    let monthly = |label, used, allowed| {
        let detail = format!("{} of {}, until {}", words::compact(used), words::compact(allowed), day_name(resets_at));
        share_used(label, used, allowed, detail)
    };
    let tasks = match month.monthly_tasks {
        Some(cap) => monthly("Monthly tasks", totals.tasks, cap),
        None => figure("Monthly tasks", words::number(totals.tasks), "This month, with no cap"),
    };
    let (stored, room) = (month.stored_bytes, month.storage_mib.saturating_mul(1 << 20));
    let storage = share_used("Storage", stored, room, format!("{} of {}", words::bytes(stored), words::bytes(room)));
    vec![monthly("Monthly tokens", totals.tokens(), month.monthly_tokens), tasks, storage]
}

fn share_used(label: &'static str, used: i64, allowed: i64, detail: String) -> AnyView {
    let percent = used.saturating_mul(100) / allowed.max(1);
    let colour = match percent {
        100.. => Colour::Bad,
        80.. => Colour::Warn,
        _ => Colour::Accent,
    };
    view! {
        <div>
            <dt>{label}</dt>
            <dd class="value">{format!("{percent}%")}</dd>
            <dd class="hint">{detail}{meter(used, allowed, colour)}</dd>
        </div>
    }
    .into_any()
}
