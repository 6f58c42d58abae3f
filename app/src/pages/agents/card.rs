//! The Agent card panel: what a reader gets, the link to it, and the switches of the door.

use domain::publishing::{cards, links};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, TeamId,
    agents::{AgentState, DoorState},
    cabinet::TeamPage,
    cards::{CardAccess, CardPanel, LiveLink},
    channels::Channel,
    signing::SigningKey,
};

use super::channels::{PublishSwitch, VisibilitySwitch};
use crate::{
    action::*,
    href::href,
    islands::Tabs,
    page_update::PageUpdate,
    pages::review::{CardSummary, findings},
    request::MemberRequest,
    ui::*,
};

const LINK_SLOT: &str = "card-link";

#[component]
pub fn CardPanelView(team: TeamId, panel: CardPanel, wrong_host: bool) -> impl IntoView {
    let id = panel.agent;
    let versions = href(team, TeamPage::AgentVersions(id));
    let version = view! {
        <p class="hint">
            "Fingerprint "<a href=versions>
                <code id="fingerprint">{panel.version.clone()}</code>
            </a>
        </p>
    };
    let not_on = (panel.state != AgentState::On).then(|| {
        view! { <Notice tone=Tone::Warn>"The agent is not on, so its link and its door refuse everyone."</Notice> }
    });
    let advice = (!panel.advice.is_empty()).then(|| {
        let list = findings(panel.advice.clone());
        view! {
            <Notice tone=Tone::Info>
                <strong>"To make this card easier to choose"</strong>
                {list}
            </Notice>
        }
    });
    let (preview, door, reading) = (preview(&panel), door(team, &panel), reading(&panel));
    view! {
        <Panel
            title="Agent card"
            lead="How this agent introduces itself. This is what a reader receives."
            aside=version.into_any()
        >
            {not_on}
            {preview}
            <p class="soft">
                "Whoever holds the link learns this agent's name, its description, its skills with their descriptions, \
                 what it takes and gives and, while the door is open, where to call it. They learn nothing else, and \
                 nothing about the rest of your team."
            </p>
            {advice}
            <Link id live=panel.link wrong_host />
            {door}
            {reading}
        </Panel>
    }
}

fn preview(panel: &CardPanel) -> AnyView {
    let (card, json) = (panel.preview.clone(), panel.json.clone());
    view! {
        <Tabs name="Card" labels=vec!["Preview".into(), "JSON".into()]>
            <CardSummary card />
            <Copyable what="card" text=json />
        </Tabs>
    }
    .into_any()
}

#[component]
fn Link(id: AgentId, live: Option<LiveLink>, wrong_host: bool) -> impl IntoView {
    let Some(live) = live else {
        let text = match wrong_host {
            true => "No link is issued while the cabinet is open at an address other than the server's public one.",
            false => "A secret address for this card. You see it once, and can revoke it at any time.",
        };
        let issue = (!wrong_host).then(|| {
            view! {
                <Form action=IssueLink::PATH submit="Get a link">
                    <Hidden name="id" value=id />
                </Form>
            }
        });
        return view! {
            <Setting title="Link" text>
                {issue}
            </Setting>
        }
        .into_any();
    };
    let read = match live.last_read_at {
        Some(time) => view! {
            "Last read "
            {when(time)}
            "."
        }
        .into_any(),
        None => "Not read yet.".into_any(),
    };
    view! {
        <div class="setting" data-key="Live link">
            <div>
                <h3>"Link "{badge(Tone::Good, "Live")}</h3>
                <p class="hint">"Issued "{when(live.created_at)}". "{read}</p>
            </div>
            <div>
                <Confirm button="Revoke" title="Revoke this link?" action=RevokeLink::PATH submit="Revoke link">
                    <Hidden name="id" value=id />
                    <p>"Everyone who holds it is refused from their next read. You can then get a new link."</p>
                </Confirm>
            </div>
        </div>
        <Slot name=LINK_SLOT live=vec![live.created_at.to_string()] />
    }
    .into_any()
}

fn door(team: TeamId, panel: &CardPanel) -> AnyView {
    let (id, published, visibility) = (panel.agent, panel.published_at.is_some(), panel.visibility);
    let silence = match &panel.door {
        DoorState::Silent { reason } => {
            let reason = reason.clone();
            Some(view! {
                <Notice tone=Tone::Bad>
                    <strong>"Published, but nothing answers. "</strong>
                    {reason}
                    " Until that changes, the card shows no address."
                </Notice>
            })
        }
        DoorState::Open | DoorState::Closed => None,
    };
    let next_step = (panel.door == DoorState::Open).then(|| {
        let partners = href(team, TeamPage::AgentPartners(id));
        view! {
            <p class="hint" data-key="next step">
                "Only a partner with a key gets in. "
                <a href=partners>"See who has one, or issue a key"</a>
                "."
            </p>
        }
    });
    let visibility = published.then(|| view! { <VisibilitySwitch id channel=Channel::A2a on=visibility /> });
    view! {
        <PublishSwitch id channel=Channel::A2a on=published />
        {silence}
        {next_step}
        {visibility}
    }
    .into_any()
}

fn reading(panel: &CardPanel) -> AnyView {
    let (id, public) = (panel.agent, panel.public);
    let minutes = |seconds: u32| words::count((seconds / 60).into(), "minute");
    let text = format!(
        "Drops the need for a key at the card's own address; the door still needs one. Caches may reuse a copy for {}, \
         and may still show an old one {} after a change or after you turn this off.",
        minutes(panel.public_max_age),
        minutes(panel.public_max_age + panel.public_stale_age),
    );
    let card_url = panel.card_url.clone();
    let public_address = public.then(|| view! { <Copyable what="public address" text=card_url /> });
    let origin = panel
        .origin_card
        .then(|| view! { <p class="hint">"The operator has also made this the server's own well-known card."</p> });
    // The ring is oldest first, and a partner should pin the newest.
    let keys = panel.keys.iter().rev().map(|key| signing_key(key, panel.keys.len() > 1)).collect_view();
    let loss = panel.origin_card.then(|| origin_loss(panel, "until the operator chooses a card again"));
    let jwks = panel.jwks_url.clone();
    view! {
        <Switch title="Anyone may read this card" text action=SetPublic::PATH on=public loss>
            <Hidden name="id" value=id />
        </Switch>
        {public_address}
        {origin}
        <div class="setting" data-key="Signing key">
            <div>
                <h3>"Signing key"</h3>
                <p class="hint">
                    "A partner can pin this fingerprint. The public key is in the "<a href=jwks>"key set"</a>"."
                </p>
            </div>
            <div>
                <div class="stack tight">{keys}</div>
            </div>
        </div>
    }
    .into_any()
}

fn signing_key(key: &SigningKey, is_one_of_several: bool) -> AnyView {
    let label = match key.signs_until {
        None => is_one_of_several.then(|| view! { <p class="hint">"Current: pin this one."</p> }.into_any()),
        Some(until) => Some(view! { <p class="hint">"Replaced: stops signing "{when(until)}"."</p> }.into_any()),
    };
    view! {
        {label}
        <Copyable what="key fingerprint" text=key.fingerprint.clone() />
    }
    .into_any()
}

/// For the server's well-known card, what hiding it does besides.
pub(super) fn origin_loss(panel: &CardPanel, how_long: &str) -> String {
    let name = &panel.preview.name;
    format!(
        "“{name}” is also this server's well-known card. /.well-known/agent-card.json will find nothing {how_long}."
    )
}

#[server(prefix = "", endpoint = "links/issue")]
async fn issue_link(id: AgentId) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    context.require_public_host()?;
    let link = links::issue(&app, &member, id).await?;
    let of = link.created_at.to_string();
    Ok(PageUpdate::default().inserting(LINK_SLOT, || view! { <ShownOnce what="link" secret=link.url of /> }))
}

#[server(prefix = "", endpoint = "links/revoke")]
async fn revoke_link(id: AgentId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    links::revoke(&app, &member, id).await?;
    Ok(PageUpdate::toast("Link revoked"))
}

#[server(prefix = "", endpoint = "agents/public")]
async fn set_public(id: AgentId, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    cards::public::set(&app, &member, id, CardAccess { public: on }).await?;
    Ok(PageUpdate::toast(if on { "The card is public" } else { "The card is private" }))
}
