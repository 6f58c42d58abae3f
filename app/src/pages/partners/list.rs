use leptos::prelude::*;
use types::{
    Page, Result, TeamId,
    cabinet::TeamPage,
    partners::{Partner, PartnerFilter},
};

use super::status;
use crate::{
    href::{Href, href},
    query::Query,
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let filter = PartnerFilter { status: query.value("status")?, agent: None };
    let found = domain::publishing::partners::list(&app, &member, &filter, &query.page()).await?;
    Ok(Screen::new("Partners", move || {
        let new = href(team, TeamPage::NewPartner);
        let list = listing(team, &query, found, new.clone());
        view! {
            <Heading title="Partners" lead="Those who may call your agents. Each has its own key, limits and spend.">
                <PageButton to=new label="New partner" look=Look::Primary />
            </Heading>
            {list}
        }
    }))
}

/// `new` is where an empty list leads.
pub fn listing(team: TeamId, query: &Query, found: Page<Partner>, new: Href) -> AnyView {
    let statuses = [
        ("", "Not revoked"),
        ("active", "Active"),
        ("paused", "Paused"),
        ("expired", "Expired"),
        ("revoked", "Revoked"),
    ];
    let empty = view! {
        <Empty
            glyph=Glyph::Key
            title="No partners yet"
            text="A door opens only to a named partner's key, never to the internet."
        >
            <PageButton to=new label="Issue a key" look=Look::Primary />
            <a class="button quiet" href=href(team, TeamPage::Partners).with("status", "revoked")>
                "See revoked partners"
            </a>
        </Empty>
    };
    let listing = Listing {
        query,
        of: "partners",
        columns: &["Partner", "Status", "May call", "Last used", "Expires"],
        filters: vec![filter(query, "Status", "status", options(statuses))],
        empty: empty.into_any(),
    };
    listing.show(found, |partner| row(team, partner))
}

fn row(team: TeamId, partner: Partner) -> Row {
    let agents = match partner.agent_names.as_slice() {
        [] => soft("No agent"),
        [only] => named(only),
        several => named(words::count(several.len() as i64, "agent")),
    };
    let status = status(&partner);
    let reference = partner.reference.map(|reference| format!("{reference} · ")).unwrap_or_default();
    let name = subject(
        partner.name,
        Some(href(team, TeamPage::Partner(partner.id))),
        format!("{reference}emk.{}.…", partner.public_half),
    );
    let (used, expires) = (when_or(partner.last_used_at, "Never"), when_or(partner.expires_at, "Never"));
    Row::new(partner.id, [name, status, agents, used, expires])
}
