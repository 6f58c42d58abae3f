use axum::response::{IntoResponse, Redirect};
use domain::{catalog::setup, people::sessions};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, accounts::Credentials};

use crate::{
    action::*,
    outcome::Outcome,
    screen::{Answer, Screen},
    ui::*,
    visit::Arrival,
};

pub const ADDRESS: &str = "/cabinet/sign-in";

pub async fn page(Arrival { app, query, member, .. }: Arrival) -> Result<Answer> {
    let next = within_cabinet(query.get("next").unwrap_or_default()).to_owned();
    if member.is_some() {
        return Ok(Redirect::to(&next).into_response().into());
    }
    if setup::is_pending(&app).await? {
        return Ok(Screen::new("Not set up yet", not_set_up).into());
    }
    let form = move || {
        view! {
            <Heading title="Sign in" />
            <div class="panel">
                <Form action=SignIn::PATH submit="Sign in">
                    <Hidden name="next" value=next />
                    <Input label="Email" name="email" kind="email" autocomplete="username" autofocus=true />
                    <Input label="Password" name="password" kind="password" autocomplete="current-password" />
                </Form>
            </div>
            <p class="hint">
                "Locked out? The server's operator can run "<code>"doorplate admin reset-password"</code>"."
            </p>
        }
    };
    Ok(Screen::new("Sign in", form).into())
}

fn not_set_up() -> impl IntoView {
    view! {
        <Heading title="Not set up yet" />
        <div class="panel">
            <p>"This server has no account yet. Open the set-up address that it printed when it started."</p>
            <p class="soft">
                "That address works once, so that nobody who merely reaches the port can take the server."
            </p>
        </div>
    }
}

/// Anyone can put `next` in a link, so it never leads to another site.
fn within_cabinet(next: &str) -> &str {
    if next.starts_with("/cabinet/") && next.bytes().all(|byte| byte.is_ascii_graphic()) && !next.contains(['\\', '.'])
    {
        next
    } else {
        "/cabinet"
    }
}

#[server(prefix = "/cabinet/do", endpoint = "lobby/sign-in")]
async fn sign_in(email: String, password: String, #[server(default)] next: String) -> Reply {
    let Arrival { app, session, from, .. } = arrival();
    sessions::sign_in(&app, &session, from, &Credentials { email, password }).await?;
    Ok(Outcome::default().go_to(within_cabinet(&next)))
}

#[server(prefix = "/cabinet/do", endpoint = "lobby/sign-out")]
pub async fn sign_out() -> Reply {
    sessions::sign_out(&arrival().session).await?;
    Ok(Outcome::default().go_to(ADDRESS))
}
