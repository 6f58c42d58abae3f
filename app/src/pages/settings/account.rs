use domain::people::{authenticator, sessions, sign_on, teams};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, TeamId,
    accounts::{AuthenticatorState, PasswordChange},
    cabinet::{EntryPage, TeamPage},
    team::Team,
};

use crate::{
    action::*, href::href, page_update::PageUpdate, pages::auth::password_rule, request::MemberRequest, screen::Screen,
    ui::*,
};

pub async fn page(MemberRequest { app, member, .. }: MemberRequest) -> Result<Screen> {
    let joined = teams::joined(&app, &member).await?;
    let authenticator = authenticator::state(&app, &member).await?;
    let (provider, is_connected) =
        (sign_on::provider_name(&app), sign_on::identities::is_connected(&app, &member).await?);
    Ok(Screen::new("Your account", move || {
        let has_password = authenticator != AuthenticatorState::NoPassword;
        let sign_on =
            provider.map(|name| super::sign_on::account_panel(member.team(), name, is_connected, has_password));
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
            <Panel title="Teams" lead="Each browser tab can show a different team." aside=create.into_any()>
                {list}
            </Panel>
            {sign_on}
            {has_password.then(|| password_panel(email))}
            {super::authenticator::panel(authenticator)}
            <Panel title="Sign-ins">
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
                        <p>"You will have to sign in again on every device, including this one."</p>
                    </Confirm>
                </Setting>
            </Panel>
        }
    }))
}

fn password_panel(email: String) -> AnyView {
    view! {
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
        </Panel>
    }
    .into_any()
}

fn row(team: Team, current: TeamId) -> Row {
    let (id, label) = (team.id, format!("Switch to {}", team.name));
    let switch = match id == current {
        true => badge(Tone::Info, "Current"),
        false => view! {
            <a class="button" href=href(id, TeamPage::Overview) aria-label=label>
                "Switch"
            </a>
        }
        .into_any(),
    };
    Row::new(
        id,
        [subject(team.name, None, ""), when(team.created_at), view! { <div class="row">{switch}</div> }.into_any()],
    )
}

#[server(prefix = "", endpoint = "account/create-team")]
async fn create_team(name: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let created = teams::create(&app, &member, &name).await?;
    Ok(PageUpdate::default().go_to(href(created.id, TeamPage::Overview)))
}

#[server(prefix = "", endpoint = "account/password")]
async fn change_password(current_password: String, new_password: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    let typed = PasswordChange { current_password, new_password };
    sessions::change_password(&app, &context.session, &member, context.from, typed).await?;
    Ok(PageUpdate::toast("Password changed"))
}

#[server(prefix = "", endpoint = "account/sign-out-everywhere")]
async fn sign_out_everywhere() -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    sessions::sign_out_everywhere(&app, &context.session, &member).await?;
    Ok(PageUpdate::toast("Signed out everywhere").go_to(EntryPage::SignIn))
}
