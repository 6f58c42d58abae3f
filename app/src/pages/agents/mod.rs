//! The team's agents, and the tabs of one.

pub mod answers;
pub mod card;
pub mod channels;
pub mod chat;
pub mod engine;
pub mod general;
pub mod list;
mod model;
pub mod notes;
pub mod partners;
mod price;
pub mod readers;
pub mod skills;
mod unanswered;
mod upstream;
pub mod usage;
pub mod versions;
mod website;

use leptos::prelude::*;
use types::{
    AgentId, Result, TeamId,
    agents::{Agent, AgentState, DoorState},
    cabinet::TeamPage,
};

use crate::{href::href, request::MemberRequest, screen::Screen, ui::*};

fn tabs(id: AgentId) -> [(&'static str, TeamPage); 11] {
    [
        ("General", TeamPage::Agent(id)),
        ("Skills", TeamPage::AgentSkills(id)),
        ("Answers", TeamPage::AgentAnswers(id)),
        ("Engine", TeamPage::AgentEngine(id)),
        ("Chat", TeamPage::AgentChat(id)),
        ("Notes", TeamPage::AgentNotes(id)),
        ("Channels", TeamPage::AgentChannels(id)),
        ("Partners", TeamPage::AgentPartners(id)),
        ("Usage", TeamPage::AgentUsage(id)),
        ("Versions", TeamPage::AgentVersions(id)),
        ("Readers", TeamPage::AgentReaders(id)),
    ]
}

async fn read(request: &MemberRequest, id: AgentId) -> Result<Agent> {
    domain::catalog::agents::read(&request.app, &request.member, id).await
}

fn tab<V: IntoView + 'static>(
    team: TeamId,
    agent: &Agent,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    let agent = agent.clone();
    Screen::new(format!("{name} · {}", agent.name), move || {
        let (badge, tabs) = (status_badge(&agent), page_tabs(team, &tabs(agent.id), name));
        view! {
            <Heading title=agent.name back=("Agents", href(team, TeamPage::Agents)) badge />
            {tabs}
            {content()}
        }
    })
}

/// Whether a partner can call the agent, or else where else it is published.
pub fn status_badge(agent: &Agent) -> AnyView {
    match (agent.state, &agent.door) {
        (AgentState::Archived, _) => badge(Tone::Plain, "Archived"),
        (AgentState::Off, _) => badge(Tone::Warn, "Switched off"),
        (_, DoorState::Open) => badge(Tone::Good, "Door open"),
        (_, DoorState::Closed) if !agent.channels.is_empty() => {
            let channels = Vec::from_iter(agent.channels.iter().map(|channel| channel.label()));
            badge(Tone::Info, format!("On {}", channels.join(" and ")))
        }
        (_, DoorState::Closed) => badge(Tone::Plain, "Door closed"),
        (_, DoorState::Silent { .. }) => badge(Tone::Bad, "Cannot answer"),
    }
}
