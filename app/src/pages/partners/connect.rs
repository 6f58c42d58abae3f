//! What a partner needs in order to call: its key, the doors' addresses, and code that works.

use domain::{
    catalog::agents,
    publishing::{cards, partners},
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, PartnerId, Result, TeamId,
    agents::{Agent, DoorState},
    cabinet::TeamPage,
    partners::{IssuedKey, Partner, Rotation},
};

use super::{read, tab};
use crate::{
    action::*, href::href, islands::Tabs, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*,
};

const KEY_SLOT: &str = "partner-key";
const SNIPPETS: [(&str, &str); 4] = [
    ("curl", include_str!("../../../snippets/curl.sh")),
    ("Python", include_str!("../../../snippets/python.py")),
    ("JavaScript", include_str!("../../../snippets/javascript.mjs")),
    ("Google ADK", include_str!("../../../snippets/adk.py")),
];

pub async fn page(request: MemberRequest, id: PartnerId) -> Result<Screen> {
    let partner = read(&request, id).await?;
    let first = match partner.agents.first() {
        Some(agent) => Some(agents::read(&request.app, &request.member, *agent).await?),
        None => None,
    };
    let question = question(&request, partner.agents.first()).await;
    let team = request.team;
    Ok(tab(team, &partner.clone(), "Connect", move || {
        let origin = &request.app.settings.public_url;
        let shut = first.as_ref().filter(|agent| agent.door != DoorState::Open).map(|agent| shut_door(team, agent));
        let code = first.map(|agent| {
            let snippets = snippets(&origin.door(agent.id), "YOUR_KEY", &question);
            let lead = format!("These call “{}”. Put the partner's key in place of YOUR_KEY.", agent.name);
            view! {
                <Panel title="Code" lead>
                    {snippets}
                </Panel>
            }
        });
        let door = |(id, name): (&_, &String)| {
            let name = subject(name, Some(href(team, TeamPage::Agent(*id))), "");
            Row::new(id, [name, view! { <Copyable what="address" text=origin.door(*id) /> }.into_any()])
        };
        let doors = match partner.agents.is_empty() {
            true => soft("This partner may call no agent. Grant one under Settings."),
            false => table(&["Agent", "Address"], partner.agents.iter().zip(&partner.agent_names).map(door)),
        };
        view! {
            {shut}
            <Slot name=KEY_SLOT />
            {code}
            <Panel title="Doors" lead="The key opens these, and no others. Each speaks A2A 1.0 and 0.3.">
                {doors}
            </Panel>
            {partner.revoked_at.is_none().then(|| key_panel(partner))}
        }
    }))
}

fn shut_door(team: TeamId, agent: &Agent) -> AnyView {
    let (name, card) = (agent.name.clone(), href(team, TeamPage::Agent(agent.id)).at("agent-card"));
    view! {
        <Notice tone=Tone::Warn>
            "The door of "<bdi>{name}</bdi>" is not open, so calls to it are refused. "
            <a href=card>"See its Agent card panel"</a>"."
        </Notice>
    }
    .into_any()
}

fn key_panel(partner: Partner) -> AnyView {
    let id = partner.id;
    let overlaps = [
        (86_400, "For 24 hours"),
        (3_600, "For 1 hour"),
        (604_800, "For 7 days"),
        (2_592_000, "For 30 days"),
        (0, "Not at all"),
    ];
    view! {
        <Panel title="Key">
            <dl class="facts">
                {fact("Public half", view! { <code>{partner.public_half}</code> })}
                {fact("Partner since", when(partner.created_at))}
                {fact("Last used", when_or(partner.last_used_at, "Never"))}
                {partner.old_key_until.map(|until| fact("The old key stops", when(until)))}
            </dl>
            <Setting title="Rotate" text="Issues a new key. The partner keeps its name, conversations and spend.">
                <FormDialog
                    button="Rotate"
                    look=Look::Plain
                    title="Rotate this key"
                    action=RotateKey::PATH
                    submit="Rotate key"
                >
                    <Hidden name="id" value=id />
                    <Select
                        label="The old key goes on working"
                        name="overlap_seconds"
                        options=options(overlaps)
                        hint="Give the partner time to switch. If the key has leaked, choose “Not at all”."
                    />
                </FormDialog>
            </Setting>
        </Panel>
    }
    .into_any()
}

/// A sample question that the agent can answer. It never fails, because an error here would lose a newly issued key.
async fn question(request: &MemberRequest, agent: Option<&AgentId>) -> String {
    let panel = async { cards::panel(&request.app, &request.member, *agent?).await.ok() }.await;
    let topic = panel.as_ref().and_then(|panel| panel.preview.skills.first()).map_or("", |skill| &skill.name);
    // Letters and digits need no quoting in any of the languages.
    let words: Vec<&str> = topic.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "What can you help with?".into() } else { format!("Tell me about {}.", words.join(" ")) }
}

fn snippets(endpoint: &str, key: &str, question: &str) -> AnyView {
    let filled = SNIPPETS.map(|(name, template)| {
        let code = template.trim_end().replace("{{endpoint}}", endpoint).replace("{{key}}", key);
        (format!("{name} code"), code.replace("{{question}}", question))
    });
    let labels = SNIPPETS.map(|(name, _)| name.to_owned()).to_vec();
    view! {
        <Tabs name="Language" labels>
            {filled.into_iter().map(|(what, text)| view! { <Copyable what text /> }).collect_view()}
        </Tabs>
    }
    .into_any()
}

/// Leads to the partner's page, and shows its key there.
pub(super) async fn hand_out(request: &MemberRequest, IssuedKey { partner, key }: IssuedKey) -> PageUpdate {
    let endpoint = partner.agents.first().map(|agent| request.app.settings.public_url.door(*agent));
    let question = question(request, partner.agents.first()).await;
    PageUpdate::default().go_to(href(request.team, TeamPage::PartnerConnect(partner.id))).inserting(KEY_SLOT, || {
        let code = endpoint.map(|endpoint| snippets(&endpoint, &key, &question));
        view! {
            <ShownOnce what="key" secret=key>
                {code}
            </ShownOnce>
        }
    })
}

#[server(prefix = "", endpoint = "partners/rotate")]
async fn rotate_key(id: PartnerId, overlap_seconds: i64) -> ActionResult {
    let request = member_request()?;
    let rotation = Rotation { overlap_seconds: Some(overlap_seconds) };
    Ok(hand_out(&request, partners::rotate(&request.app, &request.member, id, rotation).await?).await)
}
