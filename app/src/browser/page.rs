//! Brings the page up to date, or moves to another, without a reload.

use std::cell::{Cell, RefCell};

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Document, DomParser, Element, HtmlElement, Response, SupportedType};

use super::{call::text_of, find, hydrate, merge::merge_page};
use crate::islands::toast;

thread_local! {
    /// Renderings are numbered as they are asked for, so that a slow one never replaces a later one.
    static ASKED: Cell<u32> = const { Cell::new(0) };
    static SHOWN: Cell<u32> = const { Cell::new(0) };
    static ADDRESS: RefCell<String> = const { RefCell::new(String::new()) };
}

struct Rendering {
    address: String,
    document: Document,
    /// A redirect or an error came in place of the page.
    diverted: bool,
}

pub async fn refresh() {
    report(update(false).await);
}

/// The user did not ask for it, so it reports no failure and never shows a sign-in or error page over typed text.
pub async fn refresh_in_background() {
    drop(update(true).await);
}

/// This very page is only brought up to date, so that it keeps what is typed.
pub async fn go_to(address: &str) {
    if !address.starts_with('/') {
        return report(location().assign(address));
    }
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    if location().pathname().is_ok_and(|here| here == path) {
        return set_query(query).await;
    }
    report(async { show(render(address).await?) }.await);
}

/// That of the settings on screen. Only a team's page has one.
pub fn generation() -> Option<String> {
    root(&document()).ok()?.get_attribute("data-generation")
}

/// Shows this page with another query, such as a search.
pub async fn set_query(query: &str) {
    let path = location().pathname().unwrap_or_default();
    let address = if query.is_empty() { path } else { format!("{path}?{query}") };
    drop(window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address))));
    note_address();
    refresh().await;
}

pub fn reload() {
    drop(location().reload());
}

pub(super) fn note_address() {
    ADDRESS.set(address());
}

/// A change of the anchor alone reloads nothing.
pub(super) fn reload_if_moved() {
    if ADDRESS.with_borrow(|noted| *noted != address()) {
        reload();
    }
}

fn address() -> String {
    location().pathname().unwrap_or_default() + &location().search().unwrap_or_default()
}

fn report(shown: Result<(), JsValue>) {
    if shown.is_err() {
        toast("This page could not be brought up to date. Reload it.");
    }
}

async fn update(in_background: bool) -> Result<(), JsValue> {
    let number = ASKED.get() + 1;
    ASKED.set(number);
    let rendering = render(&address()).await?;
    if number <= SHOWN.get() || (rendering.diverted && in_background) {
        return Ok(());
    }
    if rendering.diverted {
        return show(rendering);
    }
    SHOWN.set(number);
    let page = root(&document())?;
    let switch = document().active_element().and_then(|focused| focused.get_attribute("data-switch"));
    merge_page(&page, &root(&rendering.document)?)?;
    document().set_title(&rendering.document.title());
    hydrate::new_islands();
    // A switch that was flipped has new props, and so is a new element.
    let switch = switch.and_then(|action| find::<Element>(&page, &format!("[data-switch='{action}']")));
    if let Some(switch) = switch {
        request_animation_frame(move || drop(switch.unchecked_ref::<HtmlElement>().focus()));
    }
    Ok(())
}

fn show(rendering: Rendering) -> Result<(), JsValue> {
    let page = root(&rendering.document)?;
    root(&document())?.replace_with_with_node_1(&page)?;
    SHOWN.set(ASKED.get());
    document().set_title(&rendering.document.title());
    if rendering.address != location().href()? {
        window().history()?.push_state_with_url(&JsValue::NULL, "", Some(&rendering.address))?;
    }
    note_address();
    hydrate::new_islands();
    find::<HtmlElement>(&page, "main").map(|main| main.focus()).transpose()?;
    window().scroll_to_with_x_and_y(0.0, 0.0);
    find::<HtmlElement>(&page, "[autofocus]").map(|field| field.focus()).transpose()?;
    Ok(())
}

async fn render(address: &str) -> Result<Rendering, JsValue> {
    let response: Response = JsFuture::from(window().fetch_with_str(address)).await?.unchecked_into();
    let document = DomParser::new()?.parse_from_string(&text_of(&response).await?, SupportedType::TextHtml)?;
    Ok(Rendering { address: response.url(), document, diverted: response.redirected() || !response.ok() })
}

fn root(document: &Document) -> Result<Element, JsValue> {
    document.get_element_by_id("page").ok_or_else(|| "the reply is not a page of the cabinet".into())
}
