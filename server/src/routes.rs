//! Every address that the server answers. The card and the door get no middleware that they do not need.

use axum::{Router, extract::State, http::StatusCode, routing::get};
use domain::App;

use crate::{api, card, door};

pub fn router(app: &App) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .merge(card::routes())
        .merge(door::routes())
        .merge(api::routes(app))
        .fallback(api::unknown_address)
        .with_state(app.clone())
}

async fn ready(State(app): State<App>) -> (StatusCode, &'static str) {
    match app.check().await {
        Ok(()) => (StatusCode::OK, "ready\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}
