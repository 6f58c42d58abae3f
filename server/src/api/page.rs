//! The API's reference page: Swagger UI, showing `/openapi.json`.

use axum::{
    Router,
    http::header,
    response::{Html, IntoResponse},
    routing::get,
};
use domain::App;

const SCRIPT_PATH: &str = concat!("/docs/api/swagger-ui.", env!("SWAGGER_UI_HASH"), ".js");
const STYLE_PATH: &str = concat!("/docs/api/swagger-ui.", env!("SWAGGER_UI_HASH"), ".css");
static SCRIPT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/swagger-ui-bundle.js"));
static STYLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/swagger-ui.css"));

pub fn routes() -> Router<App> {
    Router::new()
        .route("/docs/api", get(page))
        .route(SCRIPT_PATH, get(async || file("text/javascript; charset=utf-8", SCRIPT)))
        .route(STYLE_PATH, get(async || file("text/css; charset=utf-8", STYLE)))
}

/// People type a token into this page, so it runs only its own scripts and can reach only this server.
async fn page() -> impl IntoResponse {
    let nonce = format!("{:032x}", rand::random::<u128>());
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let html = format!(include_str!("page.html"), nonce = nonce, script = SCRIPT_PATH, style = STYLE_PATH);
    ([(header::CONTENT_SECURITY_POLICY, policy)], [(header::CACHE_CONTROL, "no-store")], Html(html))
}

/// Its path holds a hash of the content, and so never goes stale.
fn file(content_type: &'static str, bytes: &'static [u8]) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes)
}
