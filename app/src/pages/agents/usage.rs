use leptos::prelude::*;
use types::{AgentId, Result, usage::UsageFilter};

use super::{read, tab};
use crate::{
    pages::{period::PeriodChoice, usage::*},
    request::MemberRequest,
    screen::Screen,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let choice = PeriodChoice::of(&query)?;
    let period = choice.period();
    let filter = UsageFilter { partner: None, agent: Some(id) };
    let report = domain::reports::usage::report(&app, &member, &filter, &period).await?;
    let partners = domain::reports::usage::by_partner(&app, &member, &filter, &period, &query.page()).await?;
    Ok(tab(team, &agent, "Usage", move || {
        view! {
            {choice.controls(team, &query, &filter)}
            <dl class="figures">{headline(&report.totals)}</dl>
            {charts(&report)}
            {shares_by_partner(team, &query, partners)}
        }
    }))
}
