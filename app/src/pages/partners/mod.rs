//! The companies that may call, and the tabs of one.

pub mod connect;
mod fields;
pub mod list;
pub mod new;
pub mod settings;
pub mod usage;

use leptos::prelude::*;
use types::{
    PartnerId, Result,
    partners::{Partner, PartnerStatus},
};

use crate::{screen::Screen, ui::*, visit::Visit};

const TABS: [(&str, &str); 3] = [("Usage", ""), ("Connect", "/connect"), ("Settings", "/settings")];

pub fn address(partner: PartnerId) -> String {
    format!("/cabinet/partners/{partner}")
}

async fn addressed(visit: &Visit) -> Result<Partner> {
    domain::publishing::partners::read(&visit.app, &visit.member, visit.id("partner")?).await
}

fn tab<V: IntoView + 'static>(
    partner: &Partner,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    let partner = partner.clone();
    Screen::new(format!("{name} · {}", partner.name), move || {
        let (id, badge) = (partner.id, status(partner.status));
        let revoked = partner.revoked_at.map(|time| {
            view! {
                <Notice tone=Tone::Plain>
                    "This partner's key was revoked "{when(time)}". Its conversations and spend stay on record."
                </Notice>
            }
        });
        let tabs = revoked.is_none().then(|| page_tabs(&address(id), &TABS, name));
        view! {
            <Heading title=partner.name back=("Partners", "/cabinet/partners".into()) badge>
                <a class="button" href=format!("/cabinet/conversations?partner={id}")>
                    "Conversations"
                </a>
            </Heading>
            {tabs}
            {revoked}
            {content()}
        }
    })
}

fn status(status: PartnerStatus) -> AnyView {
    match status {
        PartnerStatus::Active => badge(Tone::Good, "Active"),
        PartnerStatus::Paused => badge(Tone::Warn, "Paused"),
        PartnerStatus::Expired => badge(Tone::Bad, "Expired"),
        PartnerStatus::Revoked => badge(Tone::Plain, "Revoked"),
    }
}
