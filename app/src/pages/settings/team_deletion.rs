use domain::{reports::team_deletion, store::db::Scrub};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{cabinet::EntryPage, team::TeamDeletion};

use crate::{action::*, page_update::PageUpdate, request::MemberRequest, ui::*};

pub(super) fn setting(name: String, preview: TeamDeletion) -> AnyView {
    let TeamDeletion { obstacle, skills, partners, connections, counterparties, tasks } = preview;
    let counts = [
        ("Skills", skills),
        ("Partners", partners),
        ("Model connections", connections),
        ("Counterparties", counterparties),
        ("Tasks", tasks),
    ];
    let held = counts.iter().filter(|(_, count)| *count > 0);
    let held = bullets(held.map(|(things, count)| format!("{things}: {}", words::number(*count))).collect());
    let confirm = obstacle.is_none().then(|| {
        view! {
            <Confirm button="Delete" title="Delete this team?" action=DeleteTeam::PATH submit="Delete team">
                <p>
                    <strong>
                        <bdi>{name}</bdi>
                    </strong>
                    " is erased for good, with its audit, its spend, its API tokens and all that it holds."
                </p>
                {held}
            </Confirm>
        }
    });
    let text = obstacle.unwrap_or_else(|| "Erases the team and all that it holds.".into());
    view! { <Setting title="Delete the team" text>{confirm}</Setting> }.into_any()
}

#[server(prefix = "", endpoint = "team/delete")]
async fn delete_team() -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let toast = match team_deletion::delete(&app, &member).await? {
        Scrub::Done => "Team deleted",
        Scrub::Pending => "Team deleted. Its text leaves the disk when the running backup ends.",
    };
    Ok(PageUpdate::toast(toast).go_to(EntryPage::Start))
}
