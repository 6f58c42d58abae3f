//! What stands around a screen.

use leptos::{prelude::*, server_fn::ServerFn};
use types::team::Me;

use crate::{pages::lobby::sign_in::SignOut, ui::*, visit::Arrival};

/// A label, what follows `/cabinet` in its address, and a picture.
type Entry = (&'static str, &'static str, Glyph);

const WORK: [Entry; 6] = [
    ("Overview", "", Glyph::Overview),
    ("Agents", "/agents", Glyph::Agent),
    ("Skills", "/skills", Glyph::Skill),
    ("Partners", "/partners", Glyph::Key),
    ("Conversations", "/conversations", Glyph::Conversation),
    ("Directory", "/directory", Glyph::Directory),
];
const SETTINGS: [Entry; 4] = [
    ("Team", "/team", Glyph::Team),
    ("Models", "/models", Glyph::Model),
    ("API tokens", "/tokens", Glyph::Token),
    ("Audit", "/audit", Glyph::Audit),
];
const SERVER: Entry = ("Server", "/server", Glyph::Shield);

#[component]
pub fn Frame(arrival: Arrival, me: Me, logo: String, content: AnyView) -> impl IntoView {
    let section = arrival.path.split('/').nth(2).unwrap_or_default();
    let here = |rest: &str| (rest.trim_start_matches('/') == section).then_some("page");
    let entry = |(label, rest, glyph): Entry| {
        let (address, here) = (format!("/cabinet{rest}"), here(rest));
        view! {
            <li>
                <a href=address aria-current=here>
                    <Icon glyph />
                    {label}
                </a>
            </li>
        }
    };
    let work = WORK.into_iter().map(entry).collect_view();
    let settings = SETTINGS.into_iter().chain(me.is_operator.then_some(SERVER)).map(entry).collect_view();
    let (at_account, notice) = (here("/account"), wrong_host(&arrival));
    let brand = view! {
        <a class="brand" href="/cabinet">
            <img src=logo.clone() alt="" width="24" height="24" />
            "Doorplate"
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
                    <a class="team" href="/cabinet/account#teams" title="Switch team">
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
                        <a href="/cabinet/account" aria-current=at_account title="Your account">
                            <Icon glyph=Glyph::Account />
                            <span class="clip">{me.email}</span>
                        </a>
                        <Form action=SignOut::PATH submit="Sign out" look=Look::Quiet />
                    </div>
                </nav>
            </header>
            <main class="content" id="content" tabindex="-1">
                {notice}
                {content}
            </main>
        </div>
    }
}

/// For those who are not in yet.
#[component]
pub fn Lobby(arrival: Arrival, logo: String, content: AnyView) -> impl IntoView {
    view! {
        <main class="lobby" tabindex="-1">
            <p class="brand">
                <img src=logo alt="" width="32" height="32" />
                "Doorplate"
            </p>
            {wrong_host(&arrival)}
            {content}
        </main>
    }
}

fn wrong_host(arrival: &Arrival) -> Option<AnyView> {
    let text = arrival.wrong_host_notice(arrival.wrong_host.as_ref()?);
    Some(view! { <Notice tone=Tone::Warn>{text}</Notice> }.into_any())
}
