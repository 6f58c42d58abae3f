//! The second step of a sign-in with a password.

use domain::people::{authenticator, sessions::Progress};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, cabinet::EntryPage};

use super::destination;
use crate::{
    action::*,
    href::Href,
    page_update::PageUpdate,
    request::RequestContext,
    screen::{PageResponse, Screen},
    ui::*,
};

pub async fn page(RequestContext { app, pending_cookie, query, .. }: RequestContext) -> Result<PageResponse> {
    let next = destination(query.get("next").unwrap_or_default());
    let sign_in = Href::from(EntryPage::SignIn).with("next", &next);
    if !authenticator::is_asked_for(&app, pending_cookie.presented()) {
        return Ok(PageResponse::Redirect(sign_in));
    }
    let form = move || {
        view! {
            <Heading title="Enter your code" />
            <div class="panel">
                <Form action=GiveCode::PATH submit="Sign in">
                    <Hidden name="next" value=next.to_string() />
                    <CodeField autofocus=true />
                </Form>
            </div>
            <p class="hint">
                "Lost both? The server's operator can run "<code>"doorplate admin reset-authenticator"</code>". "
                <a href=sign_in>"Back to the password"</a>
            </p>
        }
    };
    Ok(Screen::new("Enter your code", form).into())
}

#[component]
pub fn CodeField(#[prop(optional)] autofocus: bool) -> impl IntoView {
    view! {
        <Input
            label="Code"
            name="code"
            autocomplete="one-time-code"
            autofocus
            hint="The six digits in your authenticator app, or one of your recovery codes."
        />
    }
}

/// Goes on to `next`, by way of this page if the password was not enough.
pub(super) fn after_password(progress: Progress, next: Href, signed_in: PageUpdate) -> PageUpdate {
    match progress {
        Progress::SignedIn => signed_in.go_to(next),
        Progress::NeedsCode { cookie } => {
            request_context().pending_cookie.set(cookie);
            PageUpdate::default().go_to(Href::from(EntryPage::Code).with("next", next))
        }
    }
}

#[server(prefix = "", endpoint = "auth/code")]
async fn give_code(code: String, #[server(default)] next: String) -> ActionResult {
    let RequestContext { app, session, pending_cookie, .. } = request_context();
    authenticator::sign_in(&app, &session, pending_cookie.presented(), &code).await?;
    pending_cookie.set(String::new());
    Ok(PageUpdate::default().go_to(destination(&next)))
}
