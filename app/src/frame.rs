//! The layout around a screen.

use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    cabinet::{PartnerPage, TeamPage},
    team::Me,
};

use crate::{
    href::{Href, href},
    pages::{auth::sign_out::SignOut, partner_page::sign_in::SignOutPartner},
    request::RequestContext,
    ui::*,
};

pub struct Sidebar {
    pub me: Me,
    /// None if the address is beneath the team but names no page.
    pub page: Option<TeamPage>,
    /// That of the settings, read before anything that the page shows.
    pub generation: i64,
}

type MenuItem = (&'static str, TeamPage, Glyph);

const WORK: [MenuItem; 6] = [
    ("Overview", TeamPage::Overview, Glyph::Overview),
    ("Agents", TeamPage::Agents, Glyph::Agent),
    ("Skills", TeamPage::Skills, Glyph::Skill),
    ("Partners", TeamPage::Partners, Glyph::Key),
    ("Conversations", TeamPage::Conversations, Glyph::Conversation),
    ("Directory", TeamPage::Directory, Glyph::Directory),
];
const SETTINGS: [MenuItem; 5] = [
    ("Team", TeamPage::Settings, Glyph::Team),
    ("Models", TeamPage::Models, Glyph::Model),
    ("Alerts", TeamPage::Alerts, Glyph::Alert),
    ("API tokens", TeamPage::Tokens, Glyph::Token),
    ("Audit", TeamPage::Audit, Glyph::Audit),
];
const SERVER: MenuItem = ("Server", TeamPage::Server, Glyph::Shield);

#[component]
pub(crate) fn Frame(context: RequestContext, sidebar: Sidebar, logo: String, content: AnyView) -> impl IntoView {
    let Sidebar { me, page, .. } = sidebar;
    let (team, team_name) = (me.team.id, me.team.name.clone());
    let here = |section| page.is_some_and(|page| page.is_within(section)).then_some("page");
    let item = |(label, section, glyph): MenuItem| {
        let (address, here) = (href(team, section), here(section));
        may_open(&address).then(|| {
            view! {
                <li>
                    <a href=address aria-current=here>
                        <Icon glyph />
                        {label}
                    </a>
                </li>
            }
        })
    };
    let work = WORK.into_iter().map(item).collect_view();
    let settings = SETTINGS.into_iter().chain(me.is_operator.then_some(SERVER)).map(item).collect_view();
    let (at_account, notice) = (here(TeamPage::Account), wrong_host(&context));
    let read_only = (is_for_viewer() && at_account.is_none())
        .then(|| view! { <p class="hint">"You are a viewer in this team, and can change nothing."</p> });
    let brand = view! {
        <a class="brand" href=href(team, TeamPage::Overview)>
            <img src=logo.clone() alt="" width="24" height="24" />
            <bdi class="clip">{team_name}</bdi>
        </a>
    };
    view! {
        <a class="button skip" href="#content">
            "Skip to the content"
        </a>
        <div class="frame">
            <header class="sidebar">
                <div class="topbar">
                    {brand} <button type="button" class="button" popovertarget="menu">
                        <Icon glyph=Glyph::Menu />
                        "Menu"
                    </button>
                </div>
                <nav class="menu" id="menu" popover="auto" aria-label="Cabinet">
                    <a class="team" href=href(team, TeamPage::Account).at("teams") title="Switch team">
                        <img src=logo alt="" width="28" height="28" />
                        <span class="clip">
                            <strong>"Doorplate"</strong>
                            <bdi class="clip hint">{me.team.name}</bdi>
                        </span>
                    </a>
                    <ul>{work}</ul>
                    <div>
                        <p class="group">"Settings"</p>
                        <ul>{settings}</ul>
                    </div>
                    <div class="account">
                        <a href=href(team, TeamPage::Account) aria-current=at_account title="Your account">
                            <Icon glyph=Glyph::Account />
                            <span class="clip">{me.email}</span>
                        </a>
                        <Form action=SignOut::PATH submit="Sign out" look=Look::Quiet />
                    </div>
                </nav>
            </header>
            <main class="content" id="content" tabindex="-1">
                {notice}
                {read_only}
                {content}
            </main>
        </div>
    }
}

const PARTNER_MENU: [(&str, PartnerPage); 5] = [
    ("Agents", PartnerPage::Agents),
    ("Tasks", PartnerPage::Tasks),
    ("Usage", PartnerPage::Usage),
    ("Apps", PartnerPage::Apps),
    ("Key", PartnerPage::Key),
];

/// The layout of the partner's page, which names no team.
#[component]
pub(crate) fn PartnerFrame(section: PartnerPage, logo: String, content: AnyView) -> impl IntoView {
    let item = |(label, page): (&'static str, PartnerPage)| {
        view! {
            <a href=Href::from(page) aria-current=(page == section).then_some("page")>
                {label}
            </a>
        }
    };
    view! {
        <a class="button skip" href="#content">
            "Skip to the content"
        </a>
        <header class="partner-bar">
            <div>
                <a class="brand" href=Href::from(PartnerPage::Agents)>
                    <img src=logo alt="" width="24" height="24" />
                    "Doorplate"
                </a>
                <nav class="page-tabs" aria-label="Partner">
                    {PARTNER_MENU.into_iter().map(item).collect_view()}
                </nav>
                <div>
                    <Form action=SignOutPartner::PATH submit="Sign out" look=Look::Quiet />
                </div>
            </div>
        </header>
        <main class="content" id="content" tabindex="-1">
            {content}
        </main>
    }
}

/// The layout of a page that belongs to no team.
#[component]
pub(crate) fn Standalone(context: RequestContext, logo: String, content: AnyView) -> impl IntoView {
    view! {
        <main class="standalone" tabindex="-1">
            <p class="brand">
                <img src=logo alt="" width="32" height="32" />
                "Doorplate"
            </p>
            {wrong_host(&context)}
            {content}
        </main>
    }
}

fn wrong_host(context: &RequestContext) -> Option<AnyView> {
    let text = context.wrong_host_notice(context.wrong_host.as_ref()?);
    Some(view! { <Notice tone=Tone::Warn>{text}</Notice> }.into_any())
}
