//! The ways in which callers reach an agent, and the switches that all of them have.

use domain::{publishing::bindings, reports::channels};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, Result, TeamId,
    agents::{Binding, DoorState, Rights},
    cabinet::TeamPage,
    channels::{BindingOptions, Channel, Channels, PartnerChannel},
};

use super::{read, tab, website};
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let (agent, team) = (read(&request, id).await?, request.team);
    let Channels { a2a, mcp, website } = channels::read(&request.app, &request.member, id).await?;
    Ok(tab(team, &agent, "Channels", move || {
        let (a2a, mcp) = (for_partners(team, id, Channel::A2a, a2a), for_partners(team, id, Channel::Mcp, mcp));
        let (aside, silence) = (state_badge(&website.door), silence(&website.door));
        let visibility = website.binding.as_ref().map(|published| {
            let on = published.binding.visibility;
            view! { <VisibilitySwitch id channel=Channel::Website on /> }.into_any()
        });
        let content = website::content(team, id, website, visibility);
        view! {
            {a2a}
            {mcp}
            <Panel title="Website" lead="A chat on your own pages, for visitors who have no key." aside>
                {silence}
                {content}
            </Panel>
        }
    }))
}

fn for_partners(team: TeamId, id: AgentId, channel: Channel, state: PartnerChannel) -> AnyView {
    let lead = match channel {
        Channel::Mcp => "For partners' assistants and editors, which get the agent as one tool.",
        _ => "For partners' own agents, which find it by its card.",
    };
    let (aside, silence, on) = (state_badge(&state.door), silence(&state.door), state.binding.is_some());
    let published = state.binding.map(|binding| {
        let (partners, what) = (href(team, TeamPage::AgentPartners(id)), format!("{} address", channel.label()));
        let (on, options) = (binding.visibility, options(id, channel, &binding));
        view! {
            <div class="stack tight" data-key="address">
                <Copyable what text=binding.url />
                <p class="hint">
                    "Only a partner with a key gets in. "<a href=partners>"See who has one, or issue a key"</a>"."
                </p>
            </div>
            <VisibilitySwitch id channel on />
            {options}
        }
    });
    view! {
        <Panel title=channel.label() lead aside>
            {silence}
            <PublishSwitch id channel on />
            {published}
        </Panel>
    }
    .into_any()
}

fn options(id: AgentId, channel: Channel, binding: &Binding) -> AnyView {
    let (oauth, push) = (binding.oauth, binding.push);
    let text = match channel {
        Channel::Mcp => "For hosted assistants, which take no key. The partner agrees to each one on its page.",
        _ => "For platforms that take no key. A partner trades its key for short-lived tokens, and the card says how.",
    };
    let push = (channel == Channel::A2a).then(|| {
        view! {
            <Switch
                title="Push notifications"
                action=SetPush::PATH
                on=push
                text="A partner can have a task's updates posted to it, at the push origins in its settings."
            >
                <Hidden name="id" value=id />
            </Switch>
        }
        .into_any()
    });
    view! {
        <Switch title="OAuth" action=SetOauth::PATH on=oauth text>
            <Hidden name="id" value=id />
            <Hidden name="channel" value=wire_name(channel) />
        </Switch>
        {push}
    }
    .into_any()
}

fn state_badge(door: &DoorState) -> AnyView {
    match door {
        DoorState::Open => badge(Tone::Good, "Published"),
        DoorState::Closed => badge(Tone::Plain, "Not published"),
        DoorState::Silent { .. } => badge(Tone::Bad, "Cannot answer"),
    }
}

fn silence(door: &DoorState) -> Option<AnyView> {
    let DoorState::Silent { reason } = door.clone() else { return None };
    let notice = view! {
        <Notice tone=Tone::Bad>
            <strong>"Published, but nothing answers. "</strong>
            {reason}
        </Notice>
    };
    Some(notice.into_any())
}

/// For a channel that takes keys. A website is published with its settings.
#[component]
pub fn PublishSwitch(id: AgentId, channel: Channel, on: bool) -> impl IntoView {
    let (title, text) = match channel {
        Channel::Mcp => ("Publish on MCP", "Partners call it with the keys that they have, within the same limits."),
        _ => ("Publish on A2A", "Opens the door. The card gains an address, at which the agent answers partners."),
    };
    view! {
        <Switch title action=SetBinding::PATH on text>
            <Hidden name="id" value=id />
            <Hidden name="channel" value=wire_name(channel) />
        </Switch>
    }
}

#[component]
pub fn VisibilitySwitch(id: AgentId, channel: Channel, on: bool) -> impl IntoView {
    let text = format!(
        "Show {} the agent's reasoning and the names of its tools, as remarks beside the answer. A tool's output is \
         never shown.",
        callers(channel).to_lowercase()
    );
    view! {
        <Switch title="Visibility" action=SetVisibility::PATH on text>
            <Hidden name="id" value=id />
            <Hidden name="channel" value=wire_name(channel) />
        </Switch>
    }
}

fn callers(channel: Channel) -> &'static str {
    if channel == Channel::Website { "Visitors" } else { "Partners" }
}

#[server(prefix = "", endpoint = "agents/binding")]
async fn set_binding(id: AgentId, channel: Channel, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    if on {
        bindings::publish(&app, &member, id, channel).await?;
    } else {
        bindings::unpublish(&app, &member, id, channel).await?;
    }
    Ok(PageUpdate::toast(match (on, channel) {
        (true, _) => format!("Published on {}", channel.label()),
        (false, Channel::A2a) => "The door is closed".into(),
        (false, _) => format!("No longer published on {}", channel.label()),
    }))
}

#[server(prefix = "", endpoint = "agents/visibility")]
async fn set_visibility(id: AgentId, channel: Channel, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    bindings::set_rights(&app, &member, id, channel, Rights { visibility: Some(on), ..Rights::default() }).await?;
    Ok(PageUpdate::toast(format!(
        "{} {}",
        callers(channel),
        if on { "now see remarks" } else { "see only the answer" }
    )))
}

#[server(prefix = "", endpoint = "agents/oauth")]
async fn set_oauth(id: AgentId, channel: Channel, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    bindings::set_options(&app, &member, id, channel, BindingOptions { oauth: Some(on), push: None }).await?;
    Ok(PageUpdate::toast(format!("OAuth is {} for {}", if on { "on" } else { "off" }, channel.label())))
}

#[server(prefix = "", endpoint = "agents/push")]
async fn set_push(id: AgentId, on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    bindings::set_options(&app, &member, id, Channel::A2a, BindingOptions { push: Some(on), oauth: None }).await?;
    Ok(PageUpdate::toast(if on { "Push notifications are on" } else { "Push notifications are off" }))
}
