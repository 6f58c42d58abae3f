use leptos::prelude::*;

/// Markdown that a model or a stranger may have written.
pub fn markdown(source: &str) -> AnyView {
    view! { <div class="prose" inner_html=safe_html::from_markdown(source)></div> }.into_any()
}
