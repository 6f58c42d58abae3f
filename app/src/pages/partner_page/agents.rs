//! The agents that answer the partner, and how to call one.

use domain::{publishing::partners::own_agents, tasks};
use leptos::prelude::*;
use types::{
    AgentId, Page, Result,
    cabinet::PartnerPage,
    partner_page::{OwnAgent, OwnCard},
};

use crate::{
    islands::Tabs,
    pages::{
        review::CardSummary,
        snippets::{self, NO_KEY},
    },
    request::PartnerRequest,
    screen::Screen,
    ui::*,
};

pub async fn list_page(PartnerRequest { app, signed_in, query, .. }: PartnerRequest) -> Result<Screen> {
    let Page { items, next_cursor } = tasks::own::agents(&app, &signed_in.holder, query.get("cursor")).await?;
    let screen = Screen::new("Agents", move || {
        let row = |agent: OwnAgent| {
            let channels =
                [("A2A", &agent.a2a_url), ("MCP", &agent.mcp_url)].into_iter().filter(|(_, url)| url.is_some());
            let channels = channels.map(|(name, _)| badge(Tone::Plain, name)).collect_view();
            let name = subject(agent.name, Some(PartnerPage::Agent(agent.id).into()), agent.description);
            Row::new(agent.id, [name, view! { <div class="row">{channels}</div> }.into_any()])
        };
        let list = match (items.is_empty(), &next_cursor) {
            (false, _) => table(&["Agent", "Speaks"], items.into_iter().map(row)),
            (true, Some(_)) => soft("None so far. The next page looks further."),
            (true, None) => view! {
                <Empty
                    glyph=Glyph::Agent
                    title="No agent answers your key now"
                    text="An agent is listed here once its team has opened it to you."
                />
            }
            .into_any(),
        };
        view! {
            <Heading title="Agents" lead="Your key opens these, and no others." />
            {list}
            {pager(&query, next_cursor)}
        }
    });
    Ok(screen.for_partner(PartnerPage::Agents))
}

pub async fn page(PartnerRequest { app, signed_in, claim, .. }: PartnerRequest, id: AgentId) -> Result<Screen> {
    let partner = signed_in.holder.at(&app, id).await?;
    let (agent, OwnCard { preview, json }) =
        (own_agents::read(&app, &partner), tasks::own::card(&app, &partner, &claim).await?);
    Ok(tab(&agent.clone(), "Connect", move || {
        let a2a = agent.a2a_url.map(|address| {
            let code = snippets::a2a(&address, NO_KEY, &snippets::question(Some(&preview)));
            view! {
                <Panel title="A2A" lead=format!("Revisions 1.0 and 0.3. Put your key in place of {NO_KEY}.")>
                    <Copyable what="A2A address" text=address />
                    {code}
                </Panel>
            }
        });
        let mcp = agent.mcp_url.map(|address| {
            let settings = snippets::mcp(&address, NO_KEY, &agent.name);
            view! {
                <Panel title="MCP" lead=format!("It has one tool, ask. Put your key in place of {NO_KEY}.")>
                    <Copyable what="MCP address" text=address />
                    {settings}
                </Panel>
            }
        });
        let is_on_mcp = mcp.is_some();
        view! {
            <Panel title="Card">
                <Tabs name="Card" labels=vec!["Preview".into(), "JSON".into()]>
                    <CardSummary card=preview is_on_mcp />
                    <Copyable what="card" text=json />
                </Tabs>
            </Panel>
            {a2a}
            {mcp}
        }
    }))
}

pub(super) fn tab<V: IntoView + 'static>(
    agent: &OwnAgent,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    let (id, title) = (agent.id, agent.name.clone());
    let screen = Screen::new(format!("{name} · {title}"), move || {
        let tabs = vec![("Connect", PartnerPage::Agent(id).into()), ("Try it", PartnerPage::Try(id).into())];
        view! {
            <Heading title back=("Agents", PartnerPage::Agents.into()) />
            {tabs_to(tabs, name)}
            {content()}
        }
    });
    screen.for_partner(PartnerPage::Agents)
}
