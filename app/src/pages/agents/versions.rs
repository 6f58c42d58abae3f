//! The card's history, and the difference between any two of its versions.

use domain::publishing::card_history;
use leptos::prelude::*;
use types::{
    AgentId, Result, TeamId,
    cabinet::TeamPage,
    cards::{CardVersion, DiffQuery, VersionDiff},
};

use super::{read, tab};
use crate::{
    href::href,
    islands::Filters,
    pages::{
        review::{layered_diff, verdict},
        settings::audit::action_name,
    },
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let versions = card_history::list(&app, &member, agent.id, &query.page()).await?;
    let wanted = DiffQuery { from: query.number("from")?, to: query.number("to")? };
    let compared = card_history::diff(&app, &member, agent.id, &wanted).await?;

    Ok(tab(team, &agent, "Versions", move || {
        let comparison = comparison(&versions.items, compared);
        let rows = versions.items.into_iter().map(|version| row(team, id, version));
        let rows = table(&["Change", "Fingerprint", "By", "When"], rows);
        let pager = pager(&query, versions.next_cursor);
        view! {
            {comparison}
            <Panel
                title="History"
                lead="Every change that moved the card. Undoing a change brings its old fingerprint back."
            >
                {rows}
                {pager}
            </Panel>
        }
    }))
}

fn comparison(listed: &[CardVersion], VersionDiff { from, to, diff }: VersionDiff) -> AnyView {
    let mut known: Vec<_> = listed.iter().chain([&from, &to]).collect();
    known.sort_by_key(|version| -version.number);
    known.dedup_by_key(|version| version.number);
    let choices =
        options(known.iter().map(|version| (version.number, format!("#{} · {}", version.number, version.version))));
    let (earlier, later, aside) = (choices.clone(), choices, verdict(&diff));
    view! {
        <Panel title="Compare" lead="A breaking change can trip a reader who still holds the earlier card." aside>
            <Filters>
                <Select label="From" name="from" options=earlier value=from.number.to_string() />
                <Select label="To" name="to" options=later value=to.number.to_string() />
            </Filters>
            {layered_diff(&diff)}
        </Panel>
    }
    .into_any()
}

fn row(team: TeamId, agent: AgentId, version: CardVersion) -> Row {
    let number = version.number;
    let compare = href(team, TeamPage::AgentVersions(agent)).with("to", number);
    let change = subject(format!("#{number} {}", action_name(&version.action)), Some(compare), version.subject);
    Row::new(
        number,
        [change, view! { <code>{version.version}</code> }.into_any(), named(version.actor), when(version.at)],
    )
}
