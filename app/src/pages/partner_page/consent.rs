//! Where an app sends the partner to allow or deny its access. It signs in here, so the request is never stored.

use domain::publishing::{
    oauth::{OauthError, authorization::AuthorizationRequest},
    partners,
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{ErrorKind, Result, cabinet::PartnerPage};

use super::sign_in;
use crate::{
    action::*,
    href::Href,
    page_update::PageUpdate,
    request::{PartnerRequest, RequestContext},
    screen::Screen,
    ui::*,
};

const TITLE: &str = "Connect an app";

pub async fn page(
    RequestContext { app, query, .. }: RequestContext,
    partner: Option<PartnerRequest>,
) -> Result<Screen> {
    let query = query.encoded();
    let request = AuthorizationRequest::parse(&app, &query)?;
    let Some(PartnerRequest { signed_in, .. }) = partner else {
        return Ok(Screen::new(TITLE, || {
            view! {
                <Heading title=TITLE lead="Sign in with your key to see what it asks for. The app never gets the key." />
                {sign_in::form(true)}
            }
        }));
    };
    let (name, destination) = (request.client_name().to_owned(), request.destination());
    let reach = match request.review(&app, &signed_in.holder).await {
        Ok(reach) => reach,
        Err(OauthError { code, error }) if error.kind == ErrorKind::Invalid => {
            return Ok(refusal(error.message, request.refusal(code)?, destination));
        }
        Err(failure) => return Err(failure.into()),
    };
    let key = format!("emk.{}", partners::own_key(&signed_in.holder).public_half);
    let denial = request.refusal("access_denied")?;
    Ok(Screen::new(TITLE, move || {
        view! {
            <Heading title=TITLE lead="It will send messages and read your tasks, within your limits and at your cost." />
            <div class="panel">
                <Form action=GiveConsent::PATH submit="Allow">
                    <Hidden name="request" value=query />
                    <dl class="facts stacked">
                        {fact("The app calls itself", view! { <bdi>{name}</bdi> })}
                        {fact("Access goes to", view! { <strong>{destination}</strong> })}
                        {fact("It may call", view! { <bdi>{reach}</bdi> })}
                        {fact("Your key", view! { <code>{key}</code> })}
                    </dl>
                    <Notice tone=Tone::Warn>
                        "Allow it only if you have just started this yourself, and know where the access goes."
                    </Notice>
                </Form>
                <a class="button" href=denial>"Deny"</a>
            </div>
            <p class="hint">"You can disconnect it at any time, under "<a href=Href::from(PartnerPage::Apps)>"Apps"</a>"."</p>
        }
    }))
}

fn refusal(why: String, back: String, destination: String) -> Screen {
    const TITLE: &str = "This app cannot be connected";
    Screen::new(TITLE, move || {
        view! {
            <Heading title=TITLE />
            <Notice tone=Tone::Warn>{why}</Notice>
            <p class="hint">"Sign in with another key, or "<a href=back>{format!("go back to {destination}")}</a>"."</p>
            {sign_in::form(true)}
        }
    })
}

#[server(prefix = "", endpoint = "partner/consent")]
async fn give_consent(request: String) -> ActionResult {
    let PartnerRequest { app, signed_in, .. } = partner_request()?;
    let address = AuthorizationRequest::parse(&app, &request)?.allow(&app, &signed_in, request_context().from).await?;
    // The page stays on screen when the address opens a program.
    Ok(PageUpdate { destination: Some(address), ..PageUpdate::toast("Allowed. Go on in the app.") })
}
