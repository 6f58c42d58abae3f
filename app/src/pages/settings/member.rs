//! The confirmation before a member is removed, or leaves.

use domain::{catalog::departures, people::members};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, UserId,
    cabinet::{EntryPage, TeamPage},
    team::{Departure, Removal},
};

use crate::{
    action::*, href::href, page_update::PageUpdate, query::longest_page, request::MemberRequest, screen::Screen, ui::*,
};

pub async fn page(request: MemberRequest, id: UserId) -> Result<Screen> {
    let MemberRequest { app, member, .. } = &request;
    let team = request.team;
    let Departure { doors, tokens, is_last_admin, is_operators_last_team } =
        departures::preview(app, member, id).await?;
    let (leaver, others): (Vec<_>, Vec<_>) =
        members::list(app, member, &longest_page()).await?.items.into_iter().partition(|m| m.id == id);
    let name = leaver.first().map_or("this member", |leaver| &leaver.email);
    let owns_agents = !member.is_viewer() && leaver.first().is_none_or(|leaver| leaver.agent_count > 0);
    let (title, submit) = if id == member.user() {
        ("Leave this team?".into(), "Leave team")
    } else {
        (format!("Remove {name}?"), "Remove member")
    };

    Ok(Screen::new(title.clone(), move || {
        let new_owners =
            or_any("Nobody: their agents stop answering", others.into_iter().map(|other| (other.id, other.email)));
        let hand_over =
            owns_agents.then(|| view! { <Select label="Hand their agents to" name="hand_to" options=new_owners /> });
        let stopping = (!doors.is_empty()).then(|| {
            let names = bullets(doors.into_iter().map(|door| door.name).collect());
            view! {
                <Notice tone=Tone::Warn>
                    <strong>"These doors will stop answering, unless another member takes the agents over:"</strong>
                    {names}
                </Notice>
            }
        });
        let consequence = format!(
            "Their access to this team and {} for it end at once.",
            words::count(tokens.cast_signed(), "API token")
        );
        let question = if is_last_admin {
            view! { <Notice tone=Tone::Plain>"The last admin cannot leave. Appoint another first."</Notice> }.into_any()
        } else if is_operators_last_team {
            view! {
                <Notice tone=Tone::Plain>
                    "This account is the server's operator, and can change things in no other team. Nobody could then \
                     use the Server page. The operator must first pass the role on there."
                </Notice>
            }
            .into_any()
        } else {
            view! {
                <div class="panel">
                    <Form action=RemoveMember::PATH submit look=Look::Danger>
                        <Hidden name="id" value=id />
                        <p>{consequence}</p>
                        {stopping}
                        {hand_over}
                    </Form>
                </div>
            }
            .into_any()
        };
        view! {
            <Heading title back=("Team", href(team, TeamPage::Settings)) />
            {question}
        }
    }))
}

#[server(prefix = "", endpoint = "team/remove")]
async fn remove_member(id: UserId, hand_to: Option<UserId>) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    departures::remove(&app, &member, id, Removal { hand_to }).await?;
    Ok(match id == member.user() {
        true => PageUpdate::toast("You have left the team").go_to(EntryPage::Start),
        false => PageUpdate::toast("Member removed").go_to(href(team, TeamPage::Settings)),
    })
}
