//! The account's authenticator app, and its recovery codes.

use domain::people::authenticator;
use leptos::{prelude::*, server_fn::ServerFn};
use types::accounts::{AuthenticatorKey, AuthenticatorState};

use crate::{
    action::*,
    page_update::PageUpdate,
    pages::auth::{PasswordField, code::CodeField},
    request::MemberRequest,
    ui::*,
};

const KEY_SLOT: &str = "authenticator-key";
const CODES_SLOT: &str = "recovery-codes";

pub(super) fn panel(state: AuthenticatorState) -> Option<AnyView> {
    let (aside, content) = match state {
        AuthenticatorState::NoPassword => return None,
        AuthenticatorState::Off => (badge(Tone::Plain, "Off"), off()),
        AuthenticatorState::Unconfirmed => (badge(Tone::Warn, "Not on yet"), unconfirmed()),
        AuthenticatorState::On { recovery_codes } => (badge(Tone::Good, "On"), on(recovery_codes)),
    };
    let lead = "A sign-in with your password then also asks for a code from an app on your phone.";
    Some(view! { <Panel title="Authenticator" lead aside>{content}</Panel> }.into_any())
}

fn off() -> AnyView {
    view! {
        <Setting title="Authenticator app" text="Any app that shows six-digit codes will do.">
            <BeginDialog button="Set up" />
        </Setting>
    }
    .into_any()
}

fn unconfirmed() -> AnyView {
    view! {
        <Slot name=KEY_SLOT />
        <Form action=ConfirmAuthenticator::PATH submit="Turn on">
            <Input
                label="Code from the app"
                name="code"
                autocomplete="one-time-code"
                inputmode="numeric"
                hint="Turning it on signs you out on every other device."
            />
        </Form>
        <Setting title="Start again" text="Shows a new key, in place of the last one.">
            <BeginDialog button="Get a new key" />
        </Setting>
    }
    .into_any()
}

#[component]
fn BeginDialog(button: &'static str) -> impl IntoView {
    view! {
        <FormDialog button look=Look::Plain title="Set up an authenticator" action=BeginAuthenticator::PATH submit="Show the key">
            <PasswordField />
        </FormDialog>
    }
}

fn on(recovery_codes: i64) -> AnyView {
    let left = format!("{} left. Each stands in for the app once.", words::count(recovery_codes, "code"));
    view! {
        <Slot name=CODES_SLOT />
        <Setting title="Recovery codes" text=left>
            <FormDialog
                button="Renew"
                look=Look::Plain
                title="Renew the recovery codes"
                action=RenewRecoveryCodes::PATH
                submit="Show new codes"
            >
                <PasswordField />
                <CodeField />
                <p>"The codes that you have now stop working."</p>
            </FormDialog>
        </Setting>
        <Setting title="Turn off" text="To move to another phone, turn it off and set it up again.">
            <Confirm
                button="Turn off"
                title="Turn the authenticator off?"
                action=TurnOffAuthenticator::PATH
                submit="Turn the authenticator off"
            >
                <PasswordField />
                <CodeField />
                <p>"Your password alone will then sign you in."</p>
            </Confirm>
        </Setting>
    }
    .into_any()
}

fn showing(update: PageUpdate, recovery_codes: Vec<String>) -> ActionResult {
    let secret = recovery_codes.join("\n");
    Ok(update.inserting(CODES_SLOT, || {
        view! {
            <ShownOnce what="list of recovery codes" secret>
                <p class="hint">"Keep it apart from your phone. Each code signs you in once without the app."</p>
            </ShownOnce>
        }
    }))
}

#[server(prefix = "", endpoint = "account/authenticator/begin")]
async fn begin_authenticator(password: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    let AuthenticatorKey { key, qr_code } = authenticator::begin(&app, &member, context.from, password).await?;
    Ok(PageUpdate::default().inserting(KEY_SLOT, || {
        view! {
            <ShownOnce what="key" secret=key>
                <p class="hint">"Type it into the app, or scan this:"</p>
                <img src=qr_code alt="The key as a QR code" width="200" height="200" />
            </ShownOnce>
        }
    }))
}

#[server(prefix = "", endpoint = "account/authenticator/confirm")]
async fn confirm_authenticator(code: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    let codes = authenticator::confirm(&app, &context.session, &member, &code).await?;
    showing(PageUpdate::toast("The authenticator is on"), codes)
}

#[server(prefix = "", endpoint = "account/authenticator/renew")]
async fn renew_recovery_codes(password: String, code: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    let codes = authenticator::renew_recovery_codes(&app, &member, context.from, password, &code).await?;
    showing(PageUpdate::default(), codes)
}

#[server(prefix = "", endpoint = "account/authenticator/turn-off")]
async fn turn_off_authenticator(password: String, code: String) -> ActionResult {
    let MemberRequest { app, member, context, .. } = member_request()?;
    authenticator::turn_off(&app, &member, context.from, password, &code).await?;
    Ok(PageUpdate::toast("The authenticator is off"))
}
