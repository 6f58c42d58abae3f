//! Every address but those of the card and the channels.

use axum::{Router, extract::State, http::StatusCode, middleware, response::IntoResponse, routing::get};
use domain::{App, Error};
use tower_http::catch_panic::CatchPanicLayer;

use crate::{
    api,
    http::{Problem, members},
    oauth, observe, own_usage,
};

pub fn others(app: &App) -> Router<App> {
    let router = Router::new();
    #[cfg(feature = "cabinet")]
    let router = router.merge(crate::cabinet::routes(app));
    router
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .merge(oauth::routes())
        .merge(own_usage::routes())
        .merge(api::routes(app))
        .fallback(api::unknown_address)
        .layer(middleware::from_fn(members::count_reply))
        .layer(CatchPanicLayer::custom(|_| Problem::from(Error::internal("a handler panicked")).into_response()))
        .layer(middleware::from_fn(observe::remember_route))
}

async fn ready(State(app): State<App>) -> (StatusCode, &'static str) {
    match app.check().await {
        Ok(()) => (StatusCode::OK, "ready\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}
