//! The fields of a key's rotation, which the team and the partner both have.

use leptos::prelude::*;

use crate::ui::*;

/// Asks which old key goes on. Each hint says when to choose that key.
pub(super) fn kept_key(latest_hint: &'static str, earlier_hint: &'static str) -> AnyView {
    view! {
        <Group label="The old key that goes on is" name="keep_earlier">
            <Choice kind="radio" name="keep_earlier" value="false" checked=true label="The latest" hint=latest_hint />
            <Choice kind="radio" name="keep_earlier" label="The one before" hint=earlier_hint />
        </Group>
    }
    .into_any()
}

pub(super) fn overlap(hint: &'static str) -> AnyView {
    let options = options([
        (86_400, "For 24 hours"),
        (3_600, "For 1 hour"),
        (604_800, "For 7 days"),
        (2_592_000, "For 30 days"),
        (0, "Not at all"),
    ]);
    view! { <Select label="The old key goes on working" name="overlap_seconds" options hint /> }.into_any()
}
