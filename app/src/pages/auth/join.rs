use domain::people::{invitations, sessions, sign_on};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result,
    accounts::Credentials,
    cabinet::EntryPage,
    team::{InvitationPreview, Role},
};

use super::{code::after_password, password_rule, sign_on::SignOnButton};
use crate::{action::*, page_update::PageUpdate, request::RequestContext, screen::Screen, ui::*};

pub async fn page(RequestContext { app, session, query, .. }: RequestContext) -> Result<Screen> {
    let token = query.get("token").unwrap_or_default().to_owned();
    let InvitationPreview { team_name, requires_sign_on, invitation } = invitations::preview(&app, &token).await?;
    let member = sessions::start_member(&app, &session).await?;
    let provider = sign_on::provider_name(&app);
    Ok(Screen::new("Join a team", move || {
        let role = match invitation.role {
            Role::Admin => "an admin",
            Role::Member => "a member",
            Role::Viewer => "a viewer",
        };
        let lead = format!("{} invited you as {role}.", invitation.invited_by);
        let invited = member.filter(|member| invitation.email.as_deref().is_none_or(|email| email == member.email()));
        let sign_on = provider.filter(|_| invited.is_none()).map(|provider| {
            let invitation = token.clone();
            view! { <div class="panel"><SignOnButton provider invitation /></div> }
        });
        let look = if sign_on.is_some() { Look::Plain } else { Look::Primary };
        let form = match invited {
            Some(member) => view! {
                <Form action=JoinSignedIn::PATH submit="Join team">
                    <Hidden name="token" value=token />
                    <p>"You are signed in as "<strong>{member.email().to_owned()}</strong>"."</p>
                </Form>
            }
            .into_any(),
            None => {
                let hint = match requires_sign_on {
                    true => "Only if you have an account here already. This team will still ask you to sign on.".into(),
                    false => {
                        format!("If you have an account here, its password. Otherwise choose one. {}", password_rule())
                    }
                };
                view! {
                    <Form action=JoinTeam::PATH submit="Join team" look>
                        <Hidden name="token" value=token />
                        <Input
                            label="Email"
                            name="email"
                            kind="email"
                            autocomplete="username"
                            value=invitation.email.unwrap_or_default()
                        />
                        <Input label="Password" name="password" kind="password" autocomplete="new-password" hint />
                    </Form>
                }
                .into_any()
            }
        };
        view! {
            <Heading title=format!("Join {team_name}") lead />
            {sign_on}
            <div class="panel">{form}</div>
        }
    }))
}

/// Accepting an invitation makes the start lead to the new team.
const AFTERWARDS: EntryPage = EntryPage::Start;
const JOINED: &str = "You have joined the team";

#[server(prefix = "", endpoint = "auth/join")]
async fn join_team(token: String, email: String, password: String) -> ActionResult {
    let RequestContext { app, session, from, .. } = request_context();
    let progress = invitations::accept(&app, &session, from, &token, &Credentials { email, password }).await?;
    Ok(after_password(progress, AFTERWARDS.into(), PageUpdate::toast(JOINED)))
}

#[server(prefix = "", endpoint = "auth/join-signed-in")]
async fn join_signed_in(token: String) -> ActionResult {
    let RequestContext { app, session, .. } = request_context();
    let member = sessions::start_member(&app, &session).await?.ok_or_else(signed_out)?;
    invitations::accept_as(&app, &session, &member, &token).await?;
    Ok(PageUpdate::toast(JOINED).go_to(AFTERWARDS))
}
