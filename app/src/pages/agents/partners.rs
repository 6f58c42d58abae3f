use leptos::prelude::*;
use types::{Result, partners::PartnerFilter};

use super::{addressed, tab};
use crate::{pages::partners::list::listing, screen::Screen, ui::*, visit::Visit};

pub async fn page(visit: Visit) -> Result<Screen> {
    let agent = addressed(&visit).await?;
    let Visit { app, member, query, .. } = visit;
    let id = agent.id;
    let filter = PartnerFilter { status: query.value("status")?, agent: Some(id) };
    let found = domain::publishing::partners::list(&app, &member, &filter, &query.page()).await?;
    Ok(tab(&agent, "Partners", move || {
        let new = format!("/cabinet/partners/new?agent={id}");
        let buttons = view! {
            <div class="row">
                <a class="button" href=format!("/cabinet/conversations?agent={id}")>
                    "Conversations"
                </a>
                <a class="button primary" href=new.clone()>
                    "New partner"
                </a>
            </div>
        };
        let list = listing(&query, found, new);
        view! {
            <Panel title="Partners" lead="The keys that open this agent's door." aside=buttons.into_any()>
                {list}
            </Panel>
        }
    }))
}
