use domain::people::invitations;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result,
    accounts::Credentials,
    team::{InvitationPreview, Role},
};

use super::password_rule;
use crate::{
    action::*,
    outcome::Outcome,
    screen::Screen,
    ui::*,
    visit::{Arrival, Visit},
};

pub async fn page(Arrival { app, query, member, .. }: Arrival) -> Result<Screen> {
    let token = query.get("token").unwrap_or_default().to_owned();
    let InvitationPreview { team_name, invitation } = invitations::preview(&app, &token).await?;
    Ok(Screen::new("Join a team", move || {
        let role = if invitation.role == Role::Admin { "an admin" } else { "a member" };
        let lead = format!("{} invited you as {role}.", invitation.invited_by);
        let invited = member.filter(|member| invitation.email.as_deref().is_none_or(|email| email == member.email()));
        let form = match invited {
            Some(member) => view! {
                <Form action=JoinSignedIn::PATH submit="Join team">
                    <Hidden name="token" value=token />
                    <p>"You are signed in as "<strong>{member.email().to_owned()}</strong>"."</p>
                </Form>
            }
            .into_any(),
            None => {
                let hint =
                    format!("If you have an account here, its password. Otherwise choose one. {}", password_rule());
                view! {
                    <Form action=JoinTeam::PATH submit="Join team">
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
            <div class="panel">{form}</div>
        }
    }))
}

fn joined() -> Reply {
    Ok(Outcome::toast("You have joined the team").go_to("/cabinet"))
}

#[server(prefix = "/cabinet/do", endpoint = "lobby/join")]
async fn join_team(token: String, email: String, password: String) -> Reply {
    let Arrival { app, session, from, .. } = arrival();
    invitations::accept(&app, &session, from, &token, &Credentials { email, password }).await?;
    joined()
}

#[server(prefix = "/cabinet/do", endpoint = "account/join")]
async fn join_signed_in(token: String) -> Reply {
    let Visit { app, member, arrival, .. } = visit()?;
    invitations::accept_as(&app, &arrival.session, &member, &token).await?;
    joined()
}
