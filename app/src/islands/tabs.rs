use leptos::{ev, prelude::*};
use web_sys::{Element, HtmlElement};

use super::not_hydrated;
use crate::browser::{closest, find};

/// Shows one of up to four children at a time, in the order of `labels`.
#[island]
pub fn Tabs(#[prop(into)] name: String, labels: Vec<String>, children: Children) -> impl IntoView {
    let not_hydrated = not_hydrated();
    let chosen = RwSignal::new(0);
    let count = labels.len();
    let step = move |event: ev::KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (chosen.get_untracked() + 1) % count,
            "ArrowLeft" => (chosen.get_untracked() + count - 1) % count,
            _ => return,
        };
        chosen.set(next);
        let list = closest::<Element>(&event_target(&event), "[role=tablist]");
        let tab = list.and_then(|list| find::<HtmlElement>(&list, &format!("button:nth-of-type({})", next + 1)));
        drop(tab.map(|tab| tab.focus()));
    };
    let tab = |(index, label): (usize, &String)| {
        view! {
            <button
                type="button"
                role="tab"
                disabled=not_hydrated
                aria-selected=move || (chosen.get() == index).to_string()
                tabindex=move || if chosen.get() == index { "0" } else { "-1" }
                on:click=move |_| chosen.set(index)
            >
                {label.clone()}
            </button>
        }
    };
    let tabs = labels.iter().enumerate().map(tab).collect_view();
    view! {
        <div class="tabbed" data-chosen=move || chosen.get().to_string()>
            <div role="tablist" aria-label=name on:keydown=step>
                {tabs}
            </div>
            <div role="tabpanel" aria-label=move || labels[chosen.get()].clone()>
                {children()}
            </div>
        </div>
    }
}
