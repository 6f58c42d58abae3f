use leptos::prelude::*;
use types::{Result, usage::UsageFilter};

use super::{addressed, tab};
use crate::{pages::usage::*, screen::Screen, visit::Visit};

pub async fn page(visit: Visit) -> Result<Screen> {
    let agent = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let (id, period) = (agent.id, period(&query)?);
    let filter = UsageFilter { partner: None, agent: Some(id) };
    let report = domain::reports::usage::report(&app, &member, &filter, &period).await?;
    let partners = domain::reports::usage::by_partner(&app, &member, &filter, &period, &query.page()).await?;
    Ok(tab(&agent, "Usage", move || {
        view! {
            {controls(&query, &format!("agent={id}"))}
            <dl class="figures">{headline(&report.totals)}</dl>
            {charts(&report)}
            {shares("By partner", "partners", &query, partners)}
        }
    }))
}
