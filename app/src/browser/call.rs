//! Sends a form to its server function.

use leptos::prelude::*;
use types::{Error, ErrorKind};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{FormData, HtmlFormElement, HtmlInputElement, RequestInit, Response, UrlSearchParams};

use super::find;
use crate::page_update::PageUpdate;

pub async fn send(form: &HtmlFormElement, action: &str) -> Result<PageUpdate, Error> {
    let failed = |message| Error::new(ErrorKind::Unavailable, message);
    let (status, text) =
        post(form, action).await.map_err(|_| failed("The server cannot be reached. Try again.".into()))?;
    // A proxy in between may answer with a page of its own.
    let unreadable = |_| failed(format!("The server answered with status {status}. Try again."));
    if status == 200 {
        serde_json::from_str(&text).map_err(unreadable)
    } else {
        Err(serde_json::from_str(&text).unwrap_or_else(unreadable))
    }
}

/// A form with a file sends just its bytes.
async fn post(form: &HtmlFormElement, action: &str) -> Result<(u16, String), JsValue> {
    let request = RequestInit::new();
    request.set_method("POST");
    match find::<HtmlInputElement>(form, "input[type=file]") {
        Some(input) => request.set_body(&input.files().and_then(|files| files.get(0)).into()),
        None => request.set_body(&fields(form)?.into()),
    }
    let response: Response = JsFuture::from(window().fetch_with_str_and_init(action, &request)).await?.unchecked_into();
    Ok((response.status(), text_of(&response).await?))
}

pub fn fields(form: &HtmlFormElement) -> Result<UrlSearchParams, JsValue> {
    UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(form)?.into())
}

pub(super) async fn text_of(response: &Response) -> Result<String, JsValue> {
    Ok(JsFuture::from(response.text()?).await?.as_string().unwrap_or_default())
}
