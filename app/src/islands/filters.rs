use std::time::Duration;

use leptos::{ev, html, prelude::*, task::spawn_local};

use crate::browser::{call, page};

const TYPING_PAUSE: Duration = Duration::from_millis(200);

/// Keeps the page's query, and so its list, in step with the fields inside.
#[island]
pub fn Filters(children: Children) -> impl IntoView {
    let form = NodeRef::<html::Form>::new();
    let pause = StoredValue::new(None::<TimeoutHandle>);
    let apply = move || {
        let Some(Ok(fields)) = form.get_untracked().map(|form| call::fields(&form)) else { return };
        let query = String::from(fields.to_string());
        let filled: Vec<_> = query.split('&').filter(|pair| !pair.ends_with('=')).collect();
        let query = filled.join("&");
        spawn_local(async move { page::set_query(&query).await });
    };
    let apply_soon = move |_| {
        pause.get_value().inspect(|earlier| earlier.clear());
        pause.set_value(set_timeout_with_handle(apply, TYPING_PAUSE).ok());
    };
    let apply_now = move |event: ev::SubmitEvent| {
        event.prevent_default();
        apply();
    };
    view! {
        <form class="filters" node_ref=form on:input=apply_soon on:submit=apply_now>
            {children()}
        </form>
    }
}
