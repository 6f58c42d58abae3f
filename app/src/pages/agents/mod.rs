//! The team's agents, and the tabs of one.

pub mod card;
pub mod chat;
pub mod engine;
pub mod general;
pub mod list;
pub mod notes;
pub mod partners;
pub mod readers;
pub mod skills;
pub mod usage;
pub mod versions;

use leptos::prelude::*;
use types::{
    AgentId, Result,
    agents::{Agent, AgentState, DoorState},
};

use crate::{screen::Screen, ui::*, visit::Visit};

const TABS: [(&str, &str); 9] = [
    ("General", ""),
    ("Skills", "/skills"),
    ("Engine", "/engine"),
    ("Chat", "/chat"),
    ("Notes", "/notes"),
    ("Partners", "/partners"),
    ("Usage", "/usage"),
    ("Versions", "/versions"),
    ("Readers", "/readers"),
];

pub fn address(agent: AgentId) -> String {
    format!("/cabinet/agents/{agent}")
}

/// The agent that the address names.
async fn addressed(visit: &Visit) -> Result<Agent> {
    domain::catalog::agents::read(&visit.app, &visit.member, visit.id("agent")?).await
}

fn tab<V: IntoView + 'static>(
    agent: &Agent,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    let agent = agent.clone();
    Screen::new(format!("{name} · {}", agent.name), move || {
        let (badge, tabs) = (standing(&agent), page_tabs(&address(agent.id), &TABS, name));
        view! {
            <Heading title=agent.name back=("Agents", "/cabinet/agents".into()) badge />
            {tabs}
            {content()}
        }
    })
}

/// What a partner would meet, in a word or two.
pub fn standing(agent: &Agent) -> AnyView {
    match (agent.state, &agent.door) {
        (AgentState::Archived, _) => badge(Tone::Plain, "Archived"),
        (AgentState::Off, _) => badge(Tone::Warn, "Switched off"),
        (_, DoorState::Open) => badge(Tone::Good, "Door open"),
        (_, DoorState::Closed) => badge(Tone::Plain, "Door closed"),
        (_, DoorState::Silent { .. }) => badge(Tone::Bad, "Cannot answer"),
    }
}
