use leptos::{html, prelude::*};

use super::{Look, not_hydrated};

/// A button that opens its children in a modal dialog.
#[island]
pub fn Dialog(
    #[prop(into)] button: String,
    look: Look,
    #[prop(into)] title: String,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let open = move |_| drop(dialog.get_untracked().map(|dialog| dialog.show_modal()));
    view! {
        <button type="button" class=look.class() aria-haspopup="dialog" disabled=not_hydrated() on:click=open>
            {button}
        </button>
        <dialog node_ref=dialog aria-label=title.clone()>
            <h2>{title.clone()}</h2>
            {children()}
        </dialog>
    }
}
