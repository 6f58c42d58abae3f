//! The companies that may call, and the tabs of one.

pub mod connect;
mod fields;
mod invitation;
mod key;
pub mod list;
pub mod new;
pub mod settings;
pub mod usage;

use leptos::prelude::*;
use types::{
    PartnerId, Result, TeamId,
    cabinet::TeamPage,
    partners::{Partner, PartnerStatus},
};

use crate::{href::href, request::MemberRequest, screen::Screen, ui::*};

async fn read(request: &MemberRequest, id: PartnerId) -> Result<Partner> {
    domain::publishing::partners::read(&request.app, &request.member, id).await
}

fn tab<V: IntoView + 'static>(
    team: TeamId,
    partner: &Partner,
    name: &'static str,
    content: impl FnOnce() -> V + Send + 'static,
) -> Screen {
    let partner = partner.clone();
    Screen::new(format!("{name} · {}", partner.name), move || {
        let (id, badge) = (partner.id, status(&partner));
        let revoked = partner.revoked_at.map(|time| {
            view! {
                <Notice tone=Tone::Plain>
                    "This partner's key was revoked "{when(time)}". Its conversations and spend stay on record."
                </Notice>
            }
        });
        let tabs = [
            ("Usage", TeamPage::Partner(id)),
            ("Connect", TeamPage::PartnerConnect(id)),
            ("Settings", TeamPage::PartnerSettings(id)),
        ];
        let tabs = revoked.is_none().then(|| page_tabs(team, &tabs, name));
        view! {
            <Heading title=partner.name back=("Partners", href(team, TeamPage::Partners)) badge>
                <PageButton to=href(team, TeamPage::Conversations).with("partner", id) label="Conversations" />
            </Heading>
            {tabs}
            {revoked}
            {content()}
        }
    })
}

fn status(partner: &Partner) -> AnyView {
    match partner.status {
        PartnerStatus::Active if !partner.has_key && partner.invitation_expires_at.is_some() => {
            badge(Tone::Info, "Invited")
        }
        PartnerStatus::Active if !partner.has_key => badge(Tone::Warn, "No key"),
        PartnerStatus::Active => badge(Tone::Good, "Active"),
        PartnerStatus::Paused => badge(Tone::Warn, "Paused"),
        PartnerStatus::Expired => badge(Tone::Bad, "Expired"),
        PartnerStatus::Revoked => badge(Tone::Plain, "Revoked"),
    }
}
