//! The wasm entry point.

use wasm_bindgen::prelude::wasm_bindgen;

/// `islands` is this module's own namespace, in which Leptos exports one function for each island.
#[wasm_bindgen]
pub fn hydrate(islands: js_sys::Object) {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_islands();
    app::browser::start(islands);
}
