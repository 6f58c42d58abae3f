use leptos::prelude::*;
use types::{AgentId, Result, cabinet::TeamPage, partners::PartnerFilter};

use super::{read, tab};
use crate::{href::href, pages::partners::list::listing, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let filter = PartnerFilter { status: query.value("status")?, agent: Some(id) };
    let found = domain::publishing::partners::list(&app, &member, &filter, &query.page()).await?;
    Ok(tab(team, &agent, "Partners", move || {
        let new = href(team, TeamPage::NewPartner).with("agent", id);
        let buttons = view! {
            <div class="row">
                <PageButton to=href(team, TeamPage::Conversations).with("agent", id) label="Conversations" />
                <PageButton to=new.clone() label="New partner" look=Look::Primary />
            </div>
        };
        let list = listing(team, &query, found, new);
        view! {
            <Panel title="Partners" lead="The keys that open this agent's door." aside=buttons.into_any()>
                {list}
            </Panel>
        }
    }))
}
