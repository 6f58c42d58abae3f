use domain::{
    catalog::setup,
    people::{sessions, sign_on},
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, accounts::Credentials};

use super::{code::after_password, destination, sign_on::SignOnButton};
use crate::{
    action::*,
    page_update::PageUpdate,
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
    let provider = sign_on::provider_name(&app);
    let form = move || {
        let look = if provider.is_some() { Look::Plain } else { Look::Primary };
        let sign_on = provider.map(|provider| {
            let next = next.clone();
            view! { <div class="panel"><SignOnButton provider next /></div> }
        });
        view! {
            <Heading title="Sign in" />
            {sign_on}
            <div class="panel">
                <Form action=SignIn::PATH submit="Sign in" look>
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

#[server(prefix = "", endpoint = "auth/sign-in")]
async fn sign_in(email: String, password: String, #[server(default)] next: String) -> ActionResult {
    let RequestContext { app, session, from, .. } = request_context();
    let progress = sessions::sign_in(&app, &session, from, &Credentials { email, password }).await?;
    Ok(after_password(progress, destination(&next), PageUpdate::default()))
}
