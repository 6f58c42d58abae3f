use domain::people::{sessions, teams};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, TeamId, accounts::PasswordChange, team::Team};

use crate::{
    action::*,
    outcome::Outcome,
    pages::lobby::{password_rule, sign_in},
    screen::Screen,
    ui::*,
    visit::Visit,
};

pub async fn page(Visit { app, member, .. }: Visit) -> Result<Screen> {
    let joined = teams::joined(&app, &member).await?;
    Ok(Screen::new("Your account", move || {
        let create = view! {
            <FormDialog
                button="New team"
                look=Look::Plain
                title="New team"
                action=CreateTeam::PATH
                submit="Create team"
            >
                <Input
                    label="Name"
                    name="name"
                    hint="It has its own agents, skills and partners, and you are its admin."
                />
            </FormDialog>
        };
        let list = table(&["Team", "Created", ""], joined.into_iter().map(|team| row(team, member.team())));
        let email = member.email().to_owned();
        view! {
            <Heading title="Your account" lead=email.clone() />
            <Panel title="Teams" lead="The cabinet shows one team at a time." aside=create.into_any()>
                {list}
            </Panel>
            <Panel title="Password" lead="Changing it signs you out on every other device.">
                <Form action=ChangePassword::PATH submit="Change password">
                    <input type="email" autocomplete="username" value=email hidden />
                    <Input
                        label="Current password"
                        name="current_password"
                        kind="password"
                        autocomplete="current-password"
                    />
                    <Input
                        label="New password"
                        name="new_password"
                        kind="password"
                        autocomplete="new-password"
                        hint=password_rule()
                    />
                </Form>
                <Setting
                    title="Sign out everywhere"
                    text="Ends every sign-in of this account, this one too. API tokens go on working."
                >
                    <Confirm
                        button="Sign out everywhere"
                        title="Sign out everywhere?"
                        action=SignOutEverywhere::PATH
                        submit="End all sign-ins"
                    >
                        <p>"You will need your password on every device, including this one."</p>
                    </Confirm>
                </Setting>
            </Panel>
        }
    }))
}

fn row(team: Team, current: TeamId) -> Row {
    let id = team.id;
    let switch = match id == current {
        true => badge(Tone::Info, "Current"),
        false => view! {
            <Form action=SwitchTeam::PATH submit="Switch" look=Look::Plain>
                <Hidden name="id" value=id />
            </Form>
        }
        .into_any(),
    };
    Row::new(
        id,
        [subject(team.name, None, ""), when(team.created_at), view! { <div class="row">{switch}</div> }.into_any()],
    )
}

#[server(prefix = "/cabinet/do", endpoint = "account/switch-team")]
async fn switch_team(id: TeamId) -> Reply {
    let Visit { app, member, arrival, .. } = visit()?;
    sessions::switch_team(&app, &arrival.session, &member, id).await?;
    Ok(Outcome::default().go_to("/cabinet"))
}

#[server(prefix = "/cabinet/do", endpoint = "account/create-team")]
async fn create_team(name: String) -> Reply {
    let Visit { app, member, .. } = visit()?;
    switch_team(teams::create(&app, &member, &name).await?.id).await
}

#[server(prefix = "/cabinet/do", endpoint = "account/password")]
async fn change_password(current_password: String, new_password: String) -> Reply {
    let Visit { app, member, arrival, .. } = visit()?;
    let typed = PasswordChange { current_password, new_password };
    sessions::change_password(&app, &arrival.session, &member, arrival.from, typed).await?;
    Ok(Outcome::toast("Password changed"))
}

#[server(prefix = "/cabinet/do", endpoint = "account/sign-out-everywhere")]
async fn sign_out_everywhere() -> Reply {
    let Visit { app, member, arrival, .. } = visit()?;
    sessions::sign_out_everywhere(&app, &arrival.session, &member).await?;
    Ok(Outcome::toast("Signed out everywhere").go_to(sign_in::ADDRESS))
}
