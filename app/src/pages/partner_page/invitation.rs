use domain::publishing::partners::invitations::{self, Accepted, Preview};
use leptos::{prelude::*, server_fn::ServerFn};
use types::Result;

use super::key;
use crate::{action::*, request::RequestContext, screen::Screen, ui::*};

pub async fn page(RequestContext { app, query, .. }: RequestContext) -> Result<Screen> {
    let token = query.get("token").unwrap_or_default().to_owned();
    let Preview { expires_at, overlap } = invitations::preview(&app, &token).await?;
    Ok(Screen::new("Get your key", move || {
        let replaced = overlap.map(|overlap| {
            let end = if overlap.is_zero() { "at once".into() } else { format!("{} later", words::span(overlap)) };
            let warning = format!("This replaces your present key, which stops working {end}.");
            view! { <Notice tone=Tone::Warn>{warning}</Notice> }
        });
        view! {
            <Heading title="Get your key" lead="A team has invited you to call its agents." />
            <div class="panel">
                <Form action=AcceptInvitation::PATH submit="Get the key">
                    <Hidden name="token" value=token />
                    <p>"The key is shown once, and only to you. Have a safe place ready for it."</p>
                    {replaced}
                </Form>
            </div>
            <p class="hint">"This invitation works once, and expires "{when(expires_at)}"."</p>
        }
    }))
}

#[server(prefix = "", endpoint = "partner/accept")]
async fn accept_invitation(token: String) -> ActionResult {
    let RequestContext { app, partner_cookie, from, .. } = request_context();
    let Accepted { key, own_key, session } = invitations::accept(&app, from, &token).await?;
    partner_cookie.set(session);
    Ok(key::hand_out(key, own_key))
}
