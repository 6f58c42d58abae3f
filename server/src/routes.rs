//! Every address that the server answers. The card and the door get no middleware that they do not need.

use axum::{
    Router,
    extract::{Request, State},
    http::{Method, StatusCode},
    middleware,
    response::IntoResponse,
    routing::get,
};
use domain::{App, Error};
use futures::{FutureExt, future::Either};
use tower::{Service, service_fn};
use tower_http::catch_panic::CatchPanicLayer;

use crate::{
    api, card, door,
    http::{Problem, Routes},
    observe,
};

/// Links are read so often that the router's own work would be a tenth of the cost, so they are picked out first.
pub fn all(app: &App) -> impl Routes + use<> {
    let (app, mut router) = (app.clone(), router(app));
    service_fn(move |request: Request| {
        if request.method() == Method::GET && request.uri().path().starts_with(card::LINKS) {
            Either::Left(card::read_link(State(app.clone()), request).map(Ok))
        } else {
            Either::Right(router.call(request))
        }
    })
}

fn router(app: &App) -> Router {
    let router = Router::new();
    #[cfg(feature = "cabinet")]
    let router = router.merge(crate::cabinet::routes(app));
    router
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .merge(api::routes(app))
        .fallback(api::unknown_address)
        .layer(CatchPanicLayer::custom(|_| Problem::from(Error::internal("a handler panicked")).into_response()))
        .layer(middleware::from_fn(observe::remember_route))
        .merge(card::routes())
        .merge(door::routes())
        .with_state(app.clone())
}

/// The pattern of a path that belongs to the card or the door.
pub fn busy(path: &str) -> Option<&'static str> {
    match path.strip_prefix(door::PATH) {
        Some(rest) if rest.contains("/.well-known/") => Some("/a2a/v1/agents/{agent}/.well-known/{card}"),
        Some(_) => Some("/a2a/v1/agents/{agent}"),
        None if path.starts_with("/agent-cards") => Some("/agent-cards/{link}"),
        None => path.starts_with("/.well-known/agent").then_some("/.well-known/{card}"),
    }
}

async fn ready(State(app): State<App>) -> (StatusCode, &'static str) {
    match app.check().await {
        Ok(()) => (StatusCode::OK, "ready\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}
