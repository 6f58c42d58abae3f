use domain::catalog::directory;
use leptos::prelude::*;
use types::{CounterpartyId, Result, directory::CounterpartyEvent};

use super::{read, standing, tab};
use crate::{pages::review::layered_diff, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: CounterpartyId) -> Result<Screen> {
    let known = read(&request, id).await?.summary;
    let MemberRequest { app, member, team, query, .. } = request;
    let found = directory::history(&app, &member, known.id, &query.page()).await?;
    Ok(tab(team, known, "History", move || {
        let (events, pager) = (found.items.into_iter().map(event).collect_view(), pager(&query, found.next_cursor));
        let lead = "The card is read again in the background. Changes of capability flow through; those of contract \
                    or trust wait.";
        view! {
            <Panel title="History" lead>
                <ol class="steps">{events}</ol>
                {pager}
            </Panel>
        }
    }))
}

fn event(event: CounterpartyEvent) -> AnyView {
    let changes = event.diff.changes.len() as i64;
    let diff = (changes > 0).then(|| {
        view! {
            <details>
                <summary class="hint">{words::count(changes, "change")}</summary>
                {layered_diff(&event.diff)}
            </details>
        }
    });
    view! {
        <li data-key=event.at.to_string()>
            <div>
                <div class="row apart">
                    <strong>
                        <bdi>{event.summary}</bdi>
                    </strong>
                    {standing(event.standing)}
                </div>
                <p class="hint">{when(event.at)}" · version "<bdi>{event.version}</bdi></p>
                {diff}
            </div>
        </li>
    }
    .into_any()
}
