use domain::catalog::agents;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result,
    agents::{Agent, AgentFilter, Engine, NewAgent},
};

use super::{address, general::DetailFields, standing};
use crate::{action::*, outcome::Outcome, screen::Screen, ui::*, visit::Visit};

pub async fn page(Visit { app, member, query, .. }: Visit) -> Result<Screen> {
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
                <a class="button quiet" href="?state=archived">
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
        let list = listing.show(found, row);
        view! {
            <Heading title="Agents" lead="Each has a card that says what it does, and a door that partners call.">
                <NewAgentDialog button="New agent" />
            </Heading>
            {list}
        }
    }))
}

fn row(agent: Agent) -> Row {
    let engine = match &agent.engine {
        Engine::Lookup => named("Lookup, no model"),
        Engine::Model { model, .. } => named(model),
        Engine::Upstream { .. } => named("Upstream agent"),
    };
    let name = subject(&agent.name, Some(address(agent.id)), &agent.description);
    Row::new(agent.id, [name, standing(&agent), engine, agent.skill_count.into_any(), when(agent.updated_at)])
}

#[component]
pub fn NewAgentDialog(button: &'static str) -> impl IntoView {
    view! {
        <FormDialog button title="New agent" action=CreateAgent::PATH submit="Create agent">
            <DetailFields name="" description="" />
        </FormDialog>
    }
}

#[server(prefix = "/cabinet/do", endpoint = "agents/create")]
async fn create_agent(name: String, description: String) -> Reply {
    let Visit { app, member, .. } = visit()?;
    let new = NewAgent { name, description, instructions: None, state: None, engine: None };
    let agent = agents::create(&app, &member, new).await?;
    Ok(Outcome::toast("Agent created").go_to(address(agent.id)))
}
