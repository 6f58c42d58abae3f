//! Mounts the cabinet and the partner's page: their pages, their server functions and their assets.

mod actions;
mod assets;
mod cookies;
mod pages;
mod request_context;
mod session_cookie;

use axum::{
    Router,
    http::{HeaderValue, StatusCode, header::HeaderName},
    middleware::map_response,
    response::{Redirect, Response},
    routing::get,
};
use domain::App;
use tower_http::csrf::CsrfLayer;
use types::cabinet::{Address, EntryPage, PARTNER_ROOT};

/// Set on every reply that has not set its own. A page replaces the policy with one that names its nonce.
const HEADERS: [(&str, &str); 8] = [
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cache-control", "no-store"),
    // The addresses of set-up and invitations hold a token.
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("x-robots-tag", "noindex"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub fn routes(app: &App) -> Router<App> {
    let start = || Address::Entry(EntryPage::Start).to_string();
    let to_start = get(async move || Redirect::temporary(&start()));
    pages::routes()
        .merge(actions::routes())
        .layer(session_cookie::layer(app))
        .layer(CsrfLayer::new())
        .merge(assets::routes())
        .route("/", to_start.clone())
        .route(&format!("{}/", start()), to_start)
        .route(&format!("{PARTNER_ROOT}/"), get(async || Redirect::temporary(PARTNER_ROOT)))
        .layer(map_response(secured))
}

async fn secured(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn status_of(error: &types::Error) -> StatusCode {
    StatusCode::from_u16(error.kind.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
