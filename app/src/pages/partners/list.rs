use leptos::prelude::*;
use types::{
    Page, Result,
    partners::{Partner, PartnerFilter},
};

use super::{address, status};
use crate::{query::Query, screen::Screen, ui::*, visit::Visit};

const NEW: &str = "/cabinet/partners/new";

pub async fn page(Visit { app, member, query, .. }: Visit) -> Result<Screen> {
    let filter = PartnerFilter { status: query.value("status")?, agent: None };
    let found = domain::publishing::partners::list(&app, &member, &filter, &query.page()).await?;
    Ok(Screen::new("Partners", move || {
        let list = listing(&query, found, NEW.into());
        view! {
            <Heading title="Partners" lead="Those who may call your agents. Each has its own key, limits and spend.">
                <a class="button primary" href=NEW>
                    "New partner"
                </a>
            </Heading>
            {list}
        }
    }))
}

/// `new` is where an empty list leads.
pub fn listing(query: &Query, found: Page<Partner>, new: String) -> AnyView {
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
            <a class="button primary" href=new>
                "Issue a key"
            </a>
            <a class="button quiet" href="?status=revoked">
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
    listing.show(found, row)
}

fn row(partner: Partner) -> Row {
    let agents = match partner.agent_names.as_slice() {
        [] => soft("No agent"),
        [only] => named(only),
        several => named(words::count(several.len() as i64, "agent")),
    };
    let name = subject(partner.name, Some(address(partner.id)), format!("emk.{}.…", partner.public_half));
    let (used, expires) = (when_or(partner.last_used_at, "Never"), when_or(partner.expires_at, "Never"));
    Row::new(partner.id, [name, status(partner.status), agents, used, expires])
}
