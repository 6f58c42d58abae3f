use std::time::Duration;

use domain::people::{audit, members};
use leptos::prelude::*;
use types::{
    Result, Timestamp,
    audit::{AuditFilter, AuditLine, Via},
};

use crate::{query::longest_page, request::MemberRequest, screen::Screen, ui::*};

/// The first word of an action, and the things that it is about.
const THINGS: [(&str, &str); 19] = [
    ("", "Everything"),
    ("agent", "Agents"),
    ("skill", "Skills"),
    ("link", "Links"),
    ("binding", "Channels"),
    ("card", "Public cards"),
    ("partner", "Partners"),
    ("conversation", "Conversations"),
    ("task", "Tasks"),
    ("note", "Notes"),
    ("counterparty", "Directory"),
    ("connection", "Models"),
    ("token", "API tokens"),
    ("team", "Team"),
    ("member", "Members"),
    ("invitation", "Invitations"),
    ("account", "Accounts"),
    ("signing_key", "Signing keys"),
    ("origin_card", "Well-known card"),
];
const WAYS: [(Via, &str); 5] = [
    (Via::Cabinet, "Cabinet"),
    (Via::Api, "API"),
    (Via::Cli, "Command line"),
    (Via::System, "Background"),
    (Via::Partner, "Partner's page"),
];

pub async fn page(MemberRequest { app, member, query, .. }: MemberRequest) -> Result<Screen> {
    let within_days = query.number::<u32>("days")?;
    let wanted = AuditFilter {
        actor: query.value("actor")?,
        action: query.value("action")?,
        via: query.value("via")?,
        since: within_days.map(|days| Timestamp::now() - Duration::from_hours(24) * days),
        ..AuditFilter::default()
    };
    let found = audit::list(&app, &member, &wanted, &query.page()).await?;
    let mut actors = members::list(&app, &member, &longest_page()).await?.map(|member| (member.id, member.email)).items;
    for (id, email) in audit::former_members(&app, &member).await? {
        if actors.iter().all(|(listed, _)| *listed != id) {
            actors.push((id, format!("{email} (former member)")));
        }
    }

    Ok(Screen::new("Audit", move || {
        let filters = vec![
            filter(&query, "Thing", "action", options(THINGS)),
            filter(&query, "Who", "actor", or_any("Anyone", actors)),
            filter(&query, "Way", "via", or_any("Any way", WAYS.map(|(via, label)| (wire_name(via), label)))),
            filter(
                &query,
                "When",
                "days",
                or_any("Any time", [(1, "Last 24 hours"), (7, "Last 7 days"), (30, "Last 30 days")]),
            ),
        ];
        let empty = view! {
            <Empty
                glyph=Glyph::Audit
                title="Nothing has changed yet"
                text="Every change to the team's settings is written here."
            />
        };
        let columns = &["What", "To", "Who", "Way", "When"];
        let list =
            Listing { query: &query, of: "the audit", columns, filters, empty: empty.into_any() }.show(found, row);
        view! {
            <Heading title="Audit" lead="Who changed what, from the cabinet, the API and the command line." />
            {list}
        }
    }))
}

fn row(line: AuditLine) -> Row {
    let detail = (!line.detail.is_empty()).then(|| view! { <p class="hint words">{line.detail}</p> });
    let what = view! {
        <div class="subject">
            <span>{action_name(&line.action)}</span>
            {detail}
        </div>
    };
    let way = WAYS.iter().find(|(via, _)| *via == line.via).map(|(_, label)| badge(Tone::Plain, *label));
    Row::new(line.id, [what.into_any(), named(line.subject), named(line.actor), way.into_any(), when(line.at)])
}

/// `signing_key.rotated` reads "Signing key rotated".
pub fn action_name(action: &str) -> String {
    let words = action.replace(['.', '_'], " ");
    words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
}
