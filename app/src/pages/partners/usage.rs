use leptos::prelude::*;
use types::{
    PartnerId, Result,
    usage::{PartnerUsage, UsageFilter},
};

use super::{read, tab};
use crate::{pages::usage::*, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: PartnerId) -> Result<Screen> {
    let partner = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let period = period(&query)?;
    let filter = UsageFilter { partner: Some(id), agent: None };
    let month = domain::reports::usage::this_month(&app, &member, id).await?;
    let report = domain::reports::usage::report(&app, &member, &filter, &period).await?;
    let agents = domain::reports::usage::by_agent(&app, &member, &filter, &period, &query.page()).await?;
    Ok(tab(team, &partner, "Usage", move || {
        view! {
            {controls(team, &query, &filter)}
            <dl class="figures">{headline(&report.totals)}{budget(&month)}</dl>
            {charts(&report)}
            {shares_by_agent(team, &query, agents)}
        }
    }))
}

fn budget(month: &PartnerUsage) -> AnyView {
    let (used, allowed) = (month.totals.tokens(), month.monthly_tokens);
    let percent = used.saturating_mul(100) / allowed.max(1);
    let colour = match percent {
        100.. => Colour::Bad,
        80.. => Colour::Warn,
        _ => Colour::Accent,
    };
    let detail =
        format!("{} of {}, until {}", words::compact(used), words::compact(allowed), day_name(month.resets_at));
    view! {
        <div>
            <dt>"Monthly tokens"</dt>
            <dd class="value">{format!("{percent}%")}</dd>
            <dd class="hint">{detail}{meter(used, allowed, colour)}</dd>
        </div>
    }
    .into_any()
}
