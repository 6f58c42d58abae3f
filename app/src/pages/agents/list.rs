use domain::catalog::agents;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, TeamId,
    agents::{Agent, AgentFilter, Engine, NewAgent},
    cabinet::TeamPage,
};

use super::{general::DetailFields, status_badge};
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let state = query.value("state")?;
    let filter = AgentFilter { state, archived: state.is_none().then_some(false), ..AgentFilter::default() };
    let found = agents::list(&app, &member, &filter, &query.page()).await?;
    Ok(Screen::new("Agents", move || {
        let states = options([("", "Not archived"), ("on", "On"), ("off", "Switched off"), ("archived", "Archived")]);
        let empty = view! {
            <Empty
                glyph=Glyph::Agent
                title="No agents yet"
                text="An agent answers from its skills. Its card introduces it to other companies, and its door lets \
                them call."
            >
                <NewAgentDialog button="Create an agent" />
                <a class="button quiet" href=href(team, TeamPage::Agents).with("state", "archived")>
                    "See archived agents"
                </a>
            </Empty>
        };
        let listing = Listing {
            query: &query,
            of: "agents",
            columns: &["Agent", "Status", "Engine", "Skills", "Changed"],
            filters: vec![crate::ui::filter(&query, "State", "state", states)],
            empty: empty.into_any(),
        };
        let list = listing.show(found, |agent| row(team, agent));
        view! {
            <Heading title="Agents" lead="Each has a card that says what it does, and a door that partners call.">
                <NewAgentDialog button="New agent" />
            </Heading>
            {list}
        }
    }))
}

fn row(team: TeamId, agent: Agent) -> Row {
    let engine = match &agent.engine {
        Engine::Lookup => named("Lookup, no model"),
        Engine::Model { model, .. } => named(model),
        Engine::Upstream { .. } => named("Upstream agent"),
    };
    let name = subject(&agent.name, Some(href(team, TeamPage::Agent(agent.id))), &agent.description);
    Row::new(agent.id, [name, status_badge(&agent), engine, agent.skill_count.into_any(), when(agent.updated_at)])
}

#[component]
pub fn NewAgentDialog(button: &'static str) -> impl IntoView {
    view! {
        <FormDialog button title="New agent" action=CreateAgent::PATH submit="Create agent">
            <DetailFields name="" description="" />
        </FormDialog>
    }
}

#[server(prefix = "", endpoint = "agents/create")]
async fn create_agent(name: String, description: String) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    let new = NewAgent { name, description, ..NewAgent::default() };
    let agent = agents::create(&app, &member, new).await?;
    Ok(PageUpdate::toast("Agent created").go_to(href(team, TeamPage::Agent(agent.id))))
}
