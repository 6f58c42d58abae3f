use domain::catalog::directory;
use leptos::prelude::*;
use types::{
    ErrorKind, Result, TeamId,
    cabinet::TeamPage,
    directory::{Candidates, DroppedCandidate, IntentQuery, RankedCandidate},
};

use super::list_tab;
use crate::{href::href, islands::Filters, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(MemberRequest { app, member, team, query, .. }: MemberRequest) -> Result<Screen> {
    let found = match query.value("search")? {
        Some(intent) => {
            let (revision, version, streaming) =
                (query.value("revision")?, query.value("version")?, query.get("streaming").map(|_| true));
            Some(directory::search(&app, &member, &IntentQuery { intent, revision, version, streaming }).await)
        }
        None => None,
    };
    // An invalid filter, such as a half-typed range, is shown beneath the fields instead of as an error page.
    if let Some(Err(error)) =
        found.as_ref().filter(|found| found.as_ref().is_err_and(|error| error.kind != ErrorKind::Invalid))
    {
        return Err(error.clone());
    }

    Ok(list_tab(team, "Search by intent", move || {
        let intent = search_field(&query, "What do you need done?".into());
        let revision =
            filter(&query, "Revision", "revision", or_any("Any revision", [("1.0", "A2A 1.0"), ("0.3", "A2A 0.3")]));
        let streaming =
            filter(&query, "Streaming", "streaming", or_any("Streaming or not", [("yes", "Streaming only")]));
        let range = query.get("version").unwrap_or_default().to_owned();
        let results = match found {
            Some(Ok(candidates)) => results(team, candidates),
            Some(Err(error)) => view! { <Notice tone=Tone::Warn>{error.message}</Notice> }.into_any(),
            None => view! {
                <Empty
                    glyph=Glyph::Search
                    title="Say what you need, in plain words"
                    text="Counterparties that fail a constraint are dropped, and the skills of the rest are ranked."
                />
            }
            .into_any(),
        };
        view! {
            <Filters>
                {intent}{revision}{streaming}
                <input
                    class="control"
                    name="version"
                    value=range
                    placeholder="Version, such as ^2.4"
                    aria-label="Version range"
                />
            </Filters>
            {results}
        }
        .into_any()
    }))
}

fn results(team: TeamId, Candidates { ranked, dropped }: Candidates) -> AnyView {
    let ranked_row = |candidate: RankedCandidate| {
        let skill = candidate.skill.map(|skill| skill.name).unwrap_or_default();
        let name = subject(candidate.name, Some(href(team, TeamPage::Counterparty(candidate.counterparty))), skill);
        Row::new(candidate.counterparty, [name, soft(candidate.reason), format!("{:.2}", candidate.score).into_any()])
    };
    let dropped_row = |candidate: DroppedCandidate| {
        let name = subject(candidate.name, Some(href(team, TeamPage::Counterparty(candidate.counterparty))), "");
        Row::new(candidate.counterparty, [name, soft(candidate.reasons.join(" "))])
    };
    let ranked = if ranked.is_empty() {
        no_match()
    } else {
        table(&["Counterparty and skill", "Why", "Score"], ranked.into_iter().map(ranked_row))
    };
    let dropped = (!dropped.is_empty()).then(|| {
        let list = table(&["Counterparty", "Why"], dropped.into_iter().map(dropped_row));
        view! { <Panel title="Dropped">{list}</Panel> }
    });
    view! {
        <Panel title="Ranked">{ranked}</Panel>
        {dropped}
    }
    .into_any()
}
