use leptos::prelude::*;
use types::{TeamId, cabinet::TeamPage};

use super::{Glyph, Icon, may_open};
use crate::href::{Href, href};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Warn,
    Bad,
}

impl Tone {
    fn class(self, of: &str) -> String {
        let tone = match self {
            Self::Plain => "plain",
            Self::Info => "info",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
        };
        format!("{of} {tone}")
    }
}

/// The top of a page. Its children are the page's buttons.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional, into)] lead: Option<String>,
    /// The label and the address of the page above.
    #[prop(optional)]
    back: Option<(&'static str, Href)>,
    #[prop(optional)] badge: Option<AnyView>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <header class="heading">
            <div class="titles">
                {back
                    .map(|(label, to)| {
                        view! {
                            <a class="back small" href=to>
                                <Icon glyph=Glyph::Back />
                                {label}
                            </a>
                        }
                    })} <div class="row">
                    <h1>
                        <bdi>{title}</bdi>
                    </h1>
                    {badge}
                </div> {lead.map(|lead| view! { <p class="soft">{lead}</p> })}
            </div>
            {children.map(|children| view! { <div class="row">{children()}</div> })}
        </header>
    }
}

#[component]
pub fn Panel(
    title: &'static str,
    #[prop(optional, into)] lead: Option<String>,
    /// Goes beside the title.
    #[prop(optional)]
    aside: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    let id = title.to_lowercase().replace(' ', "-");
    view! {
        <section class="panel" id=id data-key=title aria-label=title>
            <header>
                <div>
                    <h2>{title}</h2>
                    {lead.map(|lead| view! { <p>{lead}</p> })}
                </div>
                {aside}
            </header>
            {children()}
        </section>
    }
}

/// One line of a panel: what it is on the left, and its control on the right.
#[component]
pub fn Setting(title: &'static str, #[prop(into)] text: String, children: Children) -> impl IntoView {
    view! {
        <div class="setting" data-key=title>
            <div>
                <h3>{title}</h3>
                <p class="hint">{text}</p>
            </div>
            <div>{children()}</div>
        </div>
    }
}

#[component]
pub fn Notice(tone: Tone, children: Children) -> impl IntoView {
    let glyph = match tone {
        Tone::Plain | Tone::Info => Glyph::Info,
        Tone::Good => Glyph::Check,
        Tone::Warn | Tone::Bad => Glyph::Alert,
    };
    view! {
        <div class=tone.class("notice")>
            <Icon glyph />
            <div>{children()}</div>
        </div>
    }
}

pub fn badge(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=tone.class("badge")>{text.into()}</span> }.into_any()
}

/// Says what belongs on a page that has nothing yet. Its children offer the next step.
#[component]
pub fn Empty(
    glyph: Glyph,
    title: &'static str,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <span class="avatar">
                <Icon glyph />
            </span>
            <strong>{title}</strong>
            <p>{text}</p>
            {children.map(|children| view! { <div class="row">{children()}</div> })}
        </div>
    }
}

/// One entry of a `<dl class="facts">`.
pub fn fact(label: &'static str, value: impl IntoView + 'static) -> AnyView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd>{value.into_any()}</dd>
        </div>
    }
    .into_any()
}

/// Somebody's own name or phrase, kept from reordering the text around it.
pub fn named(text: impl Into<String>) -> AnyView {
    view! { <bdi class="clip">{text.into()}</bdi> }.into_any()
}

pub fn soft(text: impl Into<String>) -> AnyView {
    view! { <span class="soft">{text.into()}</span> }.into_any()
}

pub fn bullets(items: Vec<String>) -> AnyView {
    let item = |text| {
        view! {
            <li>
                <bdi>{text}</bdi>
            </li>
        }
    };
    view! { <ul class="bullets">{items.into_iter().map(item).collect_view()}</ul> }.into_any()
}

/// Links to the pages of one thing. `current` is the name of one of `tabs`.
pub fn page_tabs(team: TeamId, tabs: &[(&'static str, TeamPage)], current: &str) -> AnyView {
    tabs_to(tabs.iter().map(|(name, page)| (*name, href(team, *page))).collect(), current)
}

/// As [`page_tabs`], for any addresses.
pub fn tabs_to(tabs: Vec<(&'static str, Href)>, current: &str) -> AnyView {
    let tab = |(name, address): (&'static str, Href)| {
        let here = (name == current).then_some("page");
        view! {
            <a href=address aria-current=here>
                {name}
            </a>
        }
    };
    view! {
        <nav class="page-tabs" aria-label="Tabs">
            {tabs.into_iter().filter(|(_, address)| may_open(address)).map(tab).collect_view()}
        </nav>
    }
    .into_any()
}

pub fn link(text: impl Into<String>, address: Href) -> AnyView {
    view! {
        <a class="clip" href=address>
            <bdi>{text.into()}</bdi>
        </a>
    }
    .into_any()
}
