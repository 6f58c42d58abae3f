use domain::publishing::partners;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, cabinet::PartnerPage, partner_page::OwnKey, partners::Rotation};

use crate::{
    action::*, href::Href, page_update::PageUpdate, pages::rotation, request::PartnerRequest, screen::Screen, ui::*,
};

const KEY_SLOT: &str = "own-key";

pub async fn page(request: PartnerRequest) -> Result<Screen> {
    let OwnKey { public_half, mark, expires_at, old_key_until } = partners::own_key(&request.signed_in.holder);
    let screen = Screen::new("Key", move || {
        let two_keys = old_key_until.map(|until| {
            view! {
                <Notice tone=Tone::Warn>
                    "Two keys work now: the latest, and the one before it, which would stop "{when(until)}
                    ". Rotating again stops one of them at once."
                </Notice>
                {rotation::kept_key(
                    "You have switched to it. The one before stops now.",
                    "You still use it. The latest stops now.",
                )}
            }
        });
        view! {
            <Heading title="Key" lead="It goes with every call, and signs you in here." />
            <Slot name=KEY_SLOT live=vec![mark] />
            <Panel title="Your key">
                <dl class="facts">
                    {fact("Begins with", view! { <code>{format!("emk.{public_half}")}</code> })}
                    {fact("Expires", when_or(expires_at, "Never"))}
                    {old_key_until.map(|until| fact("The old key stops", when(until)))}
                </dl>
                <Setting
                    title="Rotate"
                    text="Issues a new key. Your tasks, threads and usage stay, and your other sign-ins end."
                >
                    <FormDialog
                        button="Rotate"
                        look=Look::Plain
                        title="Rotate your key"
                        action=RotateOwnKey::PATH
                        submit="Rotate key"
                    >
                        {two_keys}
                        {rotation::overlap(
                            "Give yourself time to switch. If the key has leaked, choose “Not at all”.",
                        )}
                    </FormDialog>
                </Setting>
            </Panel>
        }
    });
    Ok(screen.for_partner(PartnerPage::Key))
}

/// Leads to this page, and shows the key there.
pub(super) fn hand_out(key: String, OwnKey { mark, .. }: OwnKey) -> PageUpdate {
    PageUpdate::default().go_to(PartnerPage::Key).inserting(KEY_SLOT, || {
        view! {
            <ShownOnce what="key" secret=key of=mark>
                <p>"Once it is safe, "<a href=Href::from(PartnerPage::Agents)>"see how to call your agents"</a>"."</p>
            </ShownOnce>
        }
    })
}

#[server(prefix = "", endpoint = "partner/rotate")]
async fn rotate_own_key(overlap_seconds: i64, #[server(default)] keep_earlier: bool) -> ActionResult {
    let PartnerRequest { app, signed_in, .. } = partner_request()?;
    let rotation = Rotation { overlap_seconds: Some(overlap_seconds), keep_earlier };
    let (key, own_key) = partners::rotate_own(&app, &signed_in, rotation).await?;
    Ok(hand_out(key, own_key))
}
