use domain::reports::alerts::{self, webhook};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result,
    deliveries::{SavedWebhook, Webhook, WebhookAddress},
    team::Role,
};

use crate::{action::*, page_update::PageUpdate, pages::deliveries, request::MemberRequest, screen::Screen, ui::*};

const SECRET_SLOT: &str = "webhook-secret";

pub async fn page(MemberRequest { app, member, query, .. }: MemberRequest) -> Result<Screen> {
    let (webhook, sent) = (webhook::read(&app, &member).await?, alerts::list(&app, &member, &query.page()).await?);
    let is_admin = member.role() == Role::Admin;
    Ok(Screen::new("Alerts", move || {
        let slot = webhook.is_some().then(|| view! { <Slot name=SECRET_SLOT /> });
        let settings = webhook.map_or_else(|| no_webhook(is_admin), |webhook| settings(webhook, is_admin));
        let sent = (!sent.items.is_empty()).then(|| {
            let list = deliveries::list(&query, sent);
            view! { <Panel title="Sent" lead="The last 30 days.">{list}</Panel> }
        });
        view! {
            <Heading
                title="Alerts"
                lead="What needs attention, and a run of failures, is posted to the team's webhook, once each."
            />
            {slot}
            {settings}
            {sent}
        }
    }))
}

fn no_webhook(is_admin: bool) -> AnyView {
    let text = if is_admin {
        "Give the address of a Slack incoming webhook, or of your own receiver."
    } else {
        "An admin of the team can add one."
    };
    view! {
        <Empty glyph=Glyph::Alert title="No webhook yet" text>
            {is_admin.then(|| view! { <AddressDialog button="Add a webhook" look=Look::Primary /> })}
        </Empty>
    }
    .into_any()
}

fn settings(webhook: Webhook, is_admin: bool) -> AnyView {
    let address = format!("Alerts go to {}. The rest of the address is kept secret.", webhook.origin);
    let controls = is_admin.then(|| {
        view! {
            <Setting title="Test" text="Posts an alert that only says who sent it.">
                <Form action=TestWebhook::PATH submit="Send a test" look=Look::Plain />
            </Setting>
            <Setting title="Signing secret" text="Each alert is signed as Standard Webhooks. Slack needs no secret.">
                <Confirm button="Rotate" title="Rotate the secret?" action=RotateWebhook::PATH submit="Rotate secret">
                    <p>"A receiver that verifies alerts refuses them until it has the new secret. They are sent again."</p>
                </Confirm>
            </Setting>
            <Setting title="Stop alerts" text="The Overview goes on showing what needs attention.">
                <Confirm button="Remove" title="Remove the webhook?" action=RemoveWebhook::PATH submit="Remove webhook">
                    <p>"No more alerts are sent, and those that wait are dropped."</p>
                </Confirm>
            </Setting>
        }
    });
    view! {
        <Panel title="Webhook">
            <Setting title="Address" text=address>
                {is_admin.then(|| view! { <AddressDialog button="Change" look=Look::Plain /> })}
            </Setting>
            {controls}
        </Panel>
    }
    .into_any()
}

#[component]
fn AddressDialog(button: &'static str, look: Look) -> impl IntoView {
    view! {
        <FormDialog button look title="Where alerts go" action=SetWebhook::PATH submit="Save webhook">
            <Input
                label="Address"
                name="url"
                inputmode="url"
                placeholder="https://hooks.slack.com/services/…"
                hint="It is stored encrypted, and only its origin is shown again."
            />
        </FormDialog>
    }
}

fn showing_secret(saved: SavedWebhook) -> PageUpdate {
    let update = PageUpdate::toast("Webhook saved");
    let Some(secret) = saved.secret else { return update };
    update.inserting(SECRET_SLOT, || view! { <ShownOnce what="signing secret" secret /> })
}

#[server(prefix = "", endpoint = "webhook/set")]
async fn set_webhook(url: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    Ok(showing_secret(webhook::set(&app, &member, WebhookAddress { url }).await?))
}

#[server(prefix = "", endpoint = "webhook/rotate")]
async fn rotate_webhook() -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    Ok(showing_secret(webhook::rotate(&app, &member).await?))
}

#[server(prefix = "", endpoint = "webhook/test")]
async fn test_webhook() -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    alerts::send_test(&app, &member).await?;
    Ok(PageUpdate::toast("Test queued"))
}

#[server(prefix = "", endpoint = "webhook/remove")]
async fn remove_webhook() -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    webhook::remove(&app, &member).await?;
    Ok(PageUpdate::toast("Webhook removed"))
}
