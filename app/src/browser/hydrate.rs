//! Hydrates islands, both at first and when they arrive with a later rendering.

use std::cell::OnceCell;

use js_sys::{Function, Object, Reflect, WeakSet};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use super::{find_all, page};

struct Islands {
    exports: Object,
    hydrated: WeakSet,
    root: Owner,
}

thread_local! {
    static ISLANDS: OnceCell<Islands> = const { OnceCell::new() };
}

pub fn remember(exports: Object) {
    let root = Owner::current().unwrap_or_default();
    ISLANDS.with(|islands| drop(islands.set(Islands { exports, hydrated: WeakSet::new(), root })));
}

pub fn new_islands() {
    ISLANDS.with(|islands| {
        let (Some(islands), Some(body)) = (islands.get(), document().body()) else { return };
        for element in find_all(&body, "leptos-island").iter().filter(|element| !islands.hydrated.has(element)) {
            let name = element.get_attribute("data-component").unwrap_or_default();
            let Some(hydrate) = Reflect::get(&islands.exports, &name.into()).ok().filter(JsValue::is_function) else {
                // The server was upgraded while this page was open.
                return page::reload();
            };
            islands.hydrated.add(element);
            // An island with children leaves itself as the current owner, and the next would become its child.
            if let Err(cause) = islands.root.with(|| hydrate.unchecked_ref::<Function>().call1(&JsValue::NULL, element))
            {
                web_sys::console::error_1(&cause);
            }
        }
    });
}
