//! Single sign-on, for one's account and for the team.

use domain::people::{sign_on::identities, teams};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    TeamId,
    cabinet::TeamPage,
    team::{TeamMember, TeamPatch},
};

use crate::{
    action::*,
    href::href,
    page_update::PageUpdate,
    pages::auth::{PasswordField, sign_on::SignOnButton},
    request::MemberRequest,
    ui::*,
};

pub(super) fn account_panel(team: TeamId, provider: String, is_connected: bool, has_password: bool) -> AnyView {
    let (aside, title, text) = match is_connected {
        true => (badge(Tone::Good, "Connected"), "Sign on again", "A team that requires it asks once a day."),
        false => {
            (badge(Tone::Plain, "Not connected"), "Connect", "The provider must know you by this account's email.")
        }
    };
    let disconnect = (is_connected && has_password).then(|| {
        view! {
            <Setting title="Disconnect" text="Your password is then the only way in.">
                <Confirm
                    button="Disconnect"
                    title="Disconnect single sign-on?"
                    action=DisconnectSignOn::PATH
                    submit="Disconnect single sign-on"
                >
                    <PasswordField />
                    <p>"You are signed out on every other device."</p>
                </Confirm>
            </Setting>
        }
    });
    view! {
        <Panel title="Single sign-on" lead="Signing on asks for neither your password here nor its code." aside>
            <Setting title text>
                <SignOnButton provider next=href(team, TeamPage::Account) look=Look::Plain />
            </Setting>
            {disconnect}
        </Panel>
    }
    .into_any()
}

pub(super) fn team_setting(is_required: bool, members: Vec<TeamMember>) -> AnyView {
    let unconnected =
        Vec::from_iter(members.into_iter().filter(|member| !member.has_sign_on).map(|member| member.email));
    let warning = (!unconnected.is_empty()).then(|| {
        view! {
            <Notice tone=Tone::Warn>
                <strong>"The API tokens of these members stop working until they have signed on once:"</strong>
                {bullets(unconnected)}
            </Notice>
        }
    });
    let (text, button, title, submit, consequence) = match is_required {
        true => (
            "Required. A password does not open this team.",
            "Allow passwords",
            "Allow passwords again?",
            "Stop requiring it",
            "Members who have a password can then open this team without the provider.",
        ),
        false => (
            "Not required. Members may use a password.",
            "Require",
            "Require single sign-on?",
            "Require single sign-on",
            "Whoever is signed in with a password is asked to sign on at their next step, and once a day after that.",
        ),
    };
    view! {
        <Setting title="Single sign-on" text>
            <Confirm button title action=RequireSignOn::PATH submit>
                <Hidden name="on" value=!is_required />
                <p>{consequence}</p>
                {warning.filter(|_| !is_required)}
            </Confirm>
        </Setting>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "account/disconnect-sign-on")]
async fn disconnect_sign_on(password: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    identities::disconnect(&app, &context.session, &member, context.from, password).await?;
    Ok(PageUpdate::toast("Single sign-on disconnected"))
}

#[server(prefix = "", endpoint = "team/sign-on")]
async fn require_sign_on(on: bool) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    teams::update(&app, &member, TeamPatch { requires_sign_on: Some(on), ..TeamPatch::default() }).await?;
    Ok(PageUpdate::toast(if on { "Single sign-on is required" } else { "Passwords are allowed" }))
}
