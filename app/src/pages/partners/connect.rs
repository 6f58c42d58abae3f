//! What a partner needs in order to call: its key or an invitation, the doors' addresses, and code that works.

use std::collections::HashSet;

use domain::{
    base::PublicUrl,
    catalog::agents,
    publishing::{cards, partners},
};
use leptos::prelude::*;
use types::{
    AgentId, PartnerId, Result, TeamId,
    agents::{Agent, DoorState},
    cabinet::{Address, PartnerPage, TeamPage},
    channels::Channel,
    partners::{IssuedKey, Partner},
};

use super::{invitation, key, read, tab};
use crate::{
    href::href,
    page_update::PageUpdate,
    pages::snippets::{self, NO_KEY},
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

const KEY_SLOT: &str = "partner-key";

/// A partner's agents.
#[derive(Default)]
struct Granted {
    agents: Vec<Agent>,
    on_mcp: HashSet<AgentId>,
}

impl Granted {
    async fn to(MemberRequest { app, member, .. }: &MemberRequest, partner: &Partner) -> Result<Self> {
        let agents = agents::read_many(app, member, &partner.agents).await?;
        Ok(Self { agents, on_mcp: partners::agents_on_mcp(app, member, partner).await? })
    }

    /// The one that the code calls. If no door is open yet, the code is ready for the first.
    fn a2a_example(&self) -> Option<&Agent> {
        let open = self.agents.iter().find(|agent| agent.door == DoorState::Open);
        open.or(self.agents.first().filter(|_| self.on_mcp.is_empty()))
    }

    fn mcp_example(&self) -> Option<&Agent> {
        self.agents.iter().find(|agent| self.on_mcp.contains(&agent.id))
    }

    fn addresses(&self, origin: &PublicUrl, agent: &Agent) -> AnyView {
        let is_on_mcp = self.on_mcp.contains(&agent.id);
        let a2a = (agent.door == DoorState::Open || !is_on_mcp).then(|| origin.door(agent.id));
        let mcp = is_on_mcp.then(|| origin.endpoint(Channel::Mcp, agent.id));
        view! {
            <div class="stack tight">
                {a2a.map(|text| view! { <Copyable what="address" text /> })}
                {mcp.map(|text| view! { <Copyable what="MCP address" text /> })}
            </div>
        }
        .into_any()
    }
}

pub async fn page(request: MemberRequest, id: PartnerId) -> Result<Screen> {
    let partner = read(&request, id).await?;
    let granted = Granted::to(&request, &partner).await?;
    let question = question(&request, granted.a2a_example().map(|agent| agent.id)).await;
    let team = request.team;
    Ok(tab(team, &partner.clone(), "Connect", move || {
        let origin = &request.app.settings.public_url;
        let is_shut = |agent: &&Agent| agent.door != DoorState::Open && !granted.on_mcp.contains(&agent.id);
        let shut: Vec<_> = granted.agents.iter().filter(is_shut).cloned().collect();
        let shut = (!shut.is_empty()).then(|| shut_doors(team, shut));
        let lead = |agent: &Agent| format!("These call “{}”. Put the partner's key in place of {NO_KEY}.", agent.name);
        let code = granted.a2a_example().map(|agent| {
            let code = snippets::a2a(&origin.door(agent.id), NO_KEY, &question);
            view! { <Panel title="Code" lead=lead(agent)>{code}</Panel> }
        });
        let settings = granted.mcp_example().map(|agent| {
            let settings = snippets::mcp(&origin.endpoint(Channel::Mcp, agent.id), NO_KEY, &agent.name);
            view! { <Panel title="MCP clients" lead=lead(agent)>{settings}</Panel> }
        });
        let door = |agent: &Agent| {
            let name = subject(&agent.name, Some(href(team, TeamPage::Agent(agent.id))), "");
            Row::new(agent.id, [name, granted.addresses(origin, agent)])
        };
        let doors = match granted.agents.is_empty() {
            true => soft("This partner may call no agent. Grant one under Settings."),
            false => table(&["Agent", "Address"], granted.agents.iter().map(door)),
        };
        let (live, is_revoked) = (vec![partner.key_mark.clone()], partner.revoked_at.is_some());
        let link = invitation::slot(&partner);
        let slots = (!is_revoked).then(|| view! { {link}<Slot name=KEY_SLOT live /> }.into_any());
        let own_page = (!is_revoked)
            .then(|| invitation::panel(&partner, format!("{origin}{}", Address::Partner(PartnerPage::Agents))));
        view! {
            {shut}
            {slots}
            {code}
            {settings}
            <Panel title="Doors" lead="The key opens these, and no others. An A2A address speaks 1.0 and 0.3.">
                {doors}
            </Panel>
            {own_page}
            {(!is_revoked).then(|| key::panel(partner))}
        }
    }))
}

fn shut_doors(team: TeamId, agents: Vec<Agent>) -> AnyView {
    let lead = if agents.len() == 1 { "This door is" } else { "These doors are" };
    let door = move |agent: Agent| {
        view! { <li>{link(agent.name, href(team, TeamPage::Agent(agent.id)).at("agent-card"))}</li> }
    };
    view! {
        <Notice tone=Tone::Warn>
            {lead}" not open, so calls there are refused:"
            <ul class="bullets">{agents.into_iter().map(door).collect_view()}</ul>
        </Notice>
    }
    .into_any()
}

/// It never fails, because an error here would lose a newly issued key.
async fn question(request: &MemberRequest, agent: Option<AgentId>) -> String {
    let panel = async { cards::panel(&request.app, &request.member, agent?).await.ok() }.await;
    snippets::question(panel.as_ref().map(|panel| &panel.preview))
}

/// Leads to the partner's Connect tab, and shows its key there.
pub(super) async fn hand_out(request: &MemberRequest, IssuedKey { partner, key }: IssuedKey) -> PageUpdate {
    // An error here would lose the key.
    let granted = Granted::to(request, &partner).await.unwrap_or_default();
    let question = question(request, granted.a2a_example().map(|agent| agent.id)).await;
    let origin = &request.app.settings.public_url;
    PageUpdate::default().go_to(href(request.team, TeamPage::PartnerConnect(partner.id))).inserting(KEY_SLOT, || {
        let code = granted.a2a_example().map(|agent| snippets::a2a(&origin.door(agent.id), &key, &question));
        let settings = granted
            .mcp_example()
            .map(|agent| snippets::mcp(&origin.endpoint(Channel::Mcp, agent.id), &key, &agent.name));
        view! {
            <ShownOnce what="key" secret=key of=partner.key_mark>
                {code}
                {settings}
            </ShownOnce>
        }
    })
}
