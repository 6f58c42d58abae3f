//! What a page offers. A viewer is shown no button or link that would only be refused.

use leptos::prelude::*;
use types::cabinet::Address;

use crate::{href::Href, islands::Look};

/// Whether the page is being rendered for a viewer.
#[derive(Clone, Copy)]
pub struct ViewerOnScreen(pub bool);

pub fn is_for_viewer() -> bool {
    use_context().is_some_and(|ViewerOnScreen(is_viewer)| is_viewer)
}

/// `action` is the `PATH` of a server function.
pub fn may_call(action: &str) -> bool {
    !is_for_viewer() || Address::is_action_for_viewers(action)
}

pub fn may_open(to: &Href) -> bool {
    !is_for_viewer() || to.is_for_viewers()
}

/// A button that leads to a page which not everybody may open.
#[component]
pub fn PageButton(to: Href, label: &'static str, #[prop(default = Look::Plain)] look: Look) -> impl IntoView {
    may_open(&to).then(|| view! { <a class=look.class() href=to>{label}</a> })
}
