//! The way to the provider of single sign-on, and back.

use domain::people::{sessions, sign_on, teams};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Error, Result,
    accounts::SignOnReply,
    cabinet::{EntryPage, TeamPage},
};

use super::{destination, sign_out::SignOut};
use crate::{
    action::*,
    href::{Href, href},
    page_update::PageUpdate,
    request::RequestContext,
    screen::{PageResponse, Screen},
    ui::*,
};

/// It is a form and no link, so that another site cannot begin a sign-on, or accept an invitation by one.
#[component]
pub fn SignOnButton(
    provider: String,
    #[prop(optional)] next: Option<Href>,
    #[prop(optional)] invitation: Option<String>,
    #[prop(default = Look::Primary)] look: Look,
) -> impl IntoView {
    view! {
        <Form action=BeginSignOn::PATH submit=format!("Continue with {provider}") look>
            {next.map(|next| view! { <Hidden name="next" value=next /> })}
            {invitation.map(|token| view! { <Hidden name="invitation" value=token /> })}
        </Form>
    }
}

/// For somebody who is signed in, and whose team wants more.
pub async fn required_page(RequestContext { app, session, query, .. }: RequestContext) -> Result<PageResponse> {
    let next = destination(query.get("next").unwrap_or_default());
    let Some(member) = sessions::start_member(&app, &session).await? else {
        return Ok(PageResponse::Redirect(Href::from(EntryPage::SignIn).with("next", next)));
    };
    let (provider, joined) = (sign_on::provider_name(&app), teams::joined(&app, &member).await?);
    let screen = move || {
        let way_in = match provider {
            Some(provider) => view! { <SignOnButton provider next /> }.into_any(),
            None => view! {
                <Notice tone=Tone::Warn>
                    "This server has no single sign-on any more. Its operator can set it up again, or run "
                    <code>"doorplate admin allow-passwords"</code>"."
                </Notice>
            }
            .into_any(),
        };
        let open = joined.into_iter().filter(|team| !team.requires_sign_on);
        let open = open.map(|team| link(format!("Go to {}", team.name), href(team.id, TeamPage::Overview)));
        view! {
            <Heading title="This team requires single sign-on" lead="It asks once a day." />
            <div class="panel">
                <p>"Sign on as "<strong>{member.email().to_owned()}</strong>"."</p>
                {way_in}
                {open.collect_view()}
            </div>
            <Form action=SignOut::PATH submit="Sign out" look=Look::Quiet />
        }
    };
    Ok(Screen::new("Single sign-on", screen).into())
}

pub async fn callback(
    RequestContext { app, session, from, pending_cookie, query, .. }: RequestContext,
) -> Result<PageResponse> {
    let reply = SignOnReply {
        state: query.get("state"),
        code: query.get("code"),
        issuer: query.get("iss"),
        error: query.get("error"),
    };
    let next = sign_on::finish(&app, &session, from, pending_cookie.presented(), reply).await?;
    pending_cookie.set(String::new());
    Ok(PageResponse::Redirect(destination(&next)))
}

#[server(prefix = "", endpoint = "auth/sign-on")]
async fn begin_sign_on(#[server(default)] next: String, invitation: Option<String>) -> ActionResult {
    let RequestContext { app, pending_cookie, wrong_host, .. } = request_context();
    // The provider sends the browser to the public URL, which this host's cookie would not reach.
    if wrong_host.is_some() {
        return Err(Error::conflict(format!("Single sign-on works only at {}.", app.settings.public_url)).into());
    }
    let sign_on::Begun { address, cookie } = sign_on::begin(&app, next, invitation).await?;
    pending_cookie.set(cookie);
    Ok(PageUpdate { destination: Some(address), ..PageUpdate::default() })
}
