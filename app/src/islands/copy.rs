use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

use super::{not_hydrated, toast};
use crate::browser::{closest, find};

/// Copies the `<code>` of the `.copyable` around it.
#[island]
pub fn CopyButton(#[prop(into)] what: String) -> impl IntoView {
    let copied = RwSignal::new(false);
    let copy = move |event: ev::MouseEvent| {
        let frame = closest::<Element>(&event_target(&event), ".copyable");
        let Some(code) = frame.and_then(|frame| find::<Element>(&frame, "code")) else { return };
        spawn_local(async move {
            if write(&code).await {
                copied.set(true);
                set_timeout(move || copied.set(false), Duration::from_secs(2));
            } else if let Ok(Some(selection)) = window().get_selection() {
                drop(selection.select_all_children(&code));
                toast("The browser does not let this page copy. The text is selected: copy it with your keyboard.");
            }
        });
    };
    view! {
        <button type="button" class="button copy" disabled=not_hydrated() on:click=copy aria-live="polite">
            {move || if copied.get() { "Copied" } else { "Copy" }}
            <span class="unseen">{format!(" {what}")}</span>
        </button>
    }
}

async fn write(code: &Element) -> bool {
    // Over plain HTTP, other than on loopback, there is no clipboard.
    window().is_secure_context()
        && JsFuture::from(window().navigator().clipboard().write_text(&code.text_content().unwrap_or_default()))
            .await
            .is_ok()
}
