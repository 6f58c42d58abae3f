use domain::{catalog::setup, people::sessions};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result,
    accounts::Credentials,
    cabinet::{Address, EntryPage, TeamPage},
};

use crate::{
    action::*,
    href::{Href, href},
    page_update::PageUpdate,
    query::Query,
    request::RequestContext,
    screen::{PageResponse, Screen},
    ui::*,
};

pub async fn page(RequestContext { app, session, query, .. }: RequestContext) -> Result<PageResponse> {
    let next = destination(query.get("next").unwrap_or_default());
    if sessions::start_member(&app, &session).await?.is_some() {
        return Ok(PageResponse::Redirect(next));
    }
    if setup::is_pending(&app).await? {
        return Ok(Screen::new("Not set up yet", not_set_up).into());
    }
    let form = move || {
        view! {
            <Heading title="Sign in" />
            <div class="panel">
                <Form action=SignIn::PATH submit="Sign in">
                    <Hidden name="next" value=next.to_string() />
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

/// Anyone can put `next` in a link, so it is followed only if it names a page of a team.
fn destination(next: &str) -> Href {
    let (path, query) = next.split_once('?').unwrap_or((next, ""));
    match Address::parse(path) {
        Some(Address::Team(team, page)) if page.is_html() => href(team, page).with_query(Query::parse(query)),
        Some(Address::Team(team, _)) => href(team, TeamPage::Overview),
        _ => EntryPage::Start.into(),
    }
}

#[server(prefix = "", endpoint = "auth/sign-in")]
async fn sign_in(email: String, password: String, #[server(default)] next: String) -> ActionResult {
    let RequestContext { app, session, from, .. } = request_context();
    sessions::sign_in(&app, &session, from, &Credentials { email, password }).await?;
    Ok(PageUpdate::default().go_to(destination(&next)))
}

#[server(prefix = "", endpoint = "auth/sign-out")]
pub async fn sign_out() -> ActionResult {
    sessions::sign_out(&request_context().session).await?;
    Ok(PageUpdate::default().go_to(EntryPage::SignIn))
}
