//! Hydrates islands, both at first and when they arrive with a later rendering.

use std::cell::OnceCell;

use js_sys::{Function, Object, Reflect, WeakSet};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use super::{find_all, page};

struct Islands {
    exports: Object,
    awake: WeakSet,
    root: Owner,
}

thread_local! {
    static ISLANDS: OnceCell<Islands> = const { OnceCell::new() };
}

pub fn remember(exports: Object) {
    let root = Owner::current().unwrap_or_default();
    ISLANDS.with(|islands| drop(islands.set(Islands { exports, awake: WeakSet::new(), root })));
}

pub fn sleeping_islands() {
    ISLANDS.with(|islands| {
        let (Some(islands), Some(body)) = (islands.get(), document().body()) else { return };
        for element in find_all(&body, "leptos-island").iter().filter(|element| !islands.awake.has(element)) {
            let name = element.get_attribute("data-component").unwrap_or_default();
            let Some(hydrate) = Reflect::get(&islands.exports, &name.into()).ok().filter(JsValue::is_function) else {
                // The server was upgraded while this page was open.
                return page::reload();
            };
            islands.awake.add(element);
            // An island with children leaves itself as the current owner, and the next would pass for a part of it.
            if let Err(cause) = islands.root.with(|| hydrate.unchecked_ref::<Function>().call1(&JsValue::NULL, element))
            {
                web_sys::console::error_1(&cause);
            }
        }
    });
}
