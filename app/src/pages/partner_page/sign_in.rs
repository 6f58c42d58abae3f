use domain::publishing::partners::sessions;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, cabinet::PartnerPage};

use crate::{action::*, page_update::PageUpdate, request::RequestContext, screen::Screen, ui::*};

pub async fn page() -> Result<Screen> {
    Ok(Screen::new("Partner sign-in", || {
        view! {
            <Heading title="Partner sign-in" lead="See your agents, limits and usage." />
            {form(false)}
            <p class="hint">"Lost your key? Ask the agent's team for a new invitation."</p>
        }
    }))
}

/// With `stay`, the page that has the form is shown again afterwards.
pub(super) fn form(stay: bool) -> AnyView {
    view! {
        <div class="panel">
            <Form action=SignInPartner::PATH submit="Sign in">
                <Hidden name="stay" value=stay />
                <Input
                    label="Key"
                    name="key"
                    kind="password"
                    autocomplete="current-password"
                    hint="It begins with “emk”. After a rotation, use the latest."
                    autofocus=true
                />
            </Form>
        </div>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "partner/sign-in")]
async fn sign_in_partner(key: String, #[server(default)] stay: bool) -> ActionResult {
    let RequestContext { app, partner_cookie, from, .. } = request_context();
    partner_cookie.set(sessions::sign_in(&app, from, &key).await?);
    Ok(if stay { PageUpdate::default() } else { PageUpdate::default().go_to(PartnerPage::Agents) })
}

#[server(prefix = "", endpoint = "partner/sign-out")]
pub async fn sign_out_partner() -> ActionResult {
    let context = request_context();
    if let Ok(request) = partner_request() {
        sessions::sign_out(&request.app, &request.signed_in).await?;
    }
    context.partner_cookie.set(String::new());
    Ok(PageUpdate::default().go_to(PartnerPage::SignIn))
}
