//! A partner's key, and its rotation.

use domain::publishing::partners;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    PartnerId, Timestamp,
    partners::{Partner, Rotation},
};

use super::connect::hand_out;
use crate::{action::*, pages::rotation, ui::*};

pub(super) fn panel(partner: Partner) -> AnyView {
    let id = partner.id;
    let text = match partner.invitation_expires_at {
        Some(_) => "Issues a new key for you to pass on, and withdraws the open invitation.",
        None => "Issues a new key. The partner keeps its name, conversations and spend.",
    };
    let two_keys = partner.old_key_until.map(|until| two_keys(partner.name, until));
    view! {
        <Panel title="Key">
            <dl class="facts">
                {fact("Public half", view! { <code>{partner.public_half}</code> })}
                {fact("Partner since", when(partner.created_at))}
                {fact("Last used", when_or(partner.last_used_at, "Never"))}
                {partner.old_key_until.map(|until| fact("The old key stops", when(until)))}
            </dl>
            <Setting title="Rotate" text>
                <FormDialog
                    button="Rotate"
                    look=Look::Plain
                    title="Rotate this key"
                    action=RotateKey::PATH
                    submit="Rotate key"
                >
                    <Hidden name="id" value=id />
                    {two_keys}
                    {rotation::overlap(
                        "Give the partner time to switch. If the key has leaked, choose “Not at all”.",
                    )}
                </FormDialog>
            </Setting>
        </Panel>
    }
    .into_any()
}

fn two_keys(name: String, earlier_until: Timestamp) -> AnyView {
    view! {
        <Notice tone=Tone::Warn>
            <strong>
                <bdi>{name}</bdi>
            </strong>
            " has two keys that work: the latest, and the one before it, which would stop "
            {when(earlier_until)}
            ". Rotating again stops one of them at once."
        </Notice>
        {rotation::kept_key(
            "The partner has switched to it. The one before stops now.",
            "The partner still uses it. The latest stops now.",
        )}
    }
    .into_any()
}

#[server(prefix = "", endpoint = "partners/rotate")]
async fn rotate_key(id: PartnerId, overlap_seconds: i64, #[server(default)] keep_earlier: bool) -> ActionResult {
    let request = member_request()?;
    let rotation = Rotation { overlap_seconds: Some(overlap_seconds), keep_earlier };
    Ok(hand_out(&request, partners::rotate(&request.app, &request.member, id, rotation).await?).await)
}
