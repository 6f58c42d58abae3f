use domain::people::operator;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    UserId,
    cabinet::TeamPage,
    team::{Operator, Role, TeamMember},
};

use crate::{action::*, href::href, page_update::PageUpdate, ui::*};

pub(super) fn panel(members: Vec<TeamMember>) -> AnyView {
    let others = members.into_iter().filter(|other| !other.is_operator && other.role != Role::Viewer);
    let others = options(others.map(|other| (other.id, other.email)));
    let text = match others.is_empty() {
        true => "The role can go to a member of this team. Invite one first.",
        false => "Another member of this team then decides for the server, and you no longer do.",
    };
    let pass_on = (!others.is_empty()).then(|| {
        view! {
            <Confirm button="Pass on" title="Pass the operator's role on?" action=PassOn::PATH submit="Pass the role on">
                <Select label="New operator" name="member" options=others />
                <p>"You lose this page at once. Only the new operator, or the command line, can give it back."</p>
            </Confirm>
        }
    });
    view! {
        <Panel title="Operator">
            <Setting title="Pass the role on" text>
                {pass_on}
            </Setting>
        </Panel>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "server/operator")]
async fn pass_on(member: UserId) -> ActionResult {
    let request = member_request()?;
    operator::pass_on(&request.app, &request.member, Operator { member }).await?;
    Ok(PageUpdate::toast("The role is passed on").go_to(href(request.team, TeamPage::Settings)))
}
