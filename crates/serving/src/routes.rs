//! Adds the card and the channels to the server's other addresses. They get no middleware that they do not need.

use std::convert::Infallible;

use axum::{
    Router,
    extract::{Request, State},
    http::Method,
    response::Response,
};
use domain::{App, base::MCP_PATH};
use futures::{FutureExt, future::Either};
use tower::{Service, service_fn};

use crate::{card, door, mcp, website};

/// Answers requests, and is always ready for another.
pub trait Routes:
    Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone + Send + 'static
{
}

impl<T: Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone + Send + 'static> Routes for T {}

/// Links are read so often that the router's own work would be a tenth of the cost, so they are picked out first.
pub fn all(app: &App, others: Router<App>) -> impl Routes + use<> {
    let mut router = others
        .merge(card::routes())
        .merge(door::routes())
        .merge(mcp::routes())
        .merge(website::routes())
        .with_state(app.clone());
    let app = app.clone();
    service_fn(move |request: Request| {
        if request.method() == Method::GET && request.uri().path().starts_with(card::LINKS) {
            Either::Left(card::read_link(State(app.clone()), request).map(Ok))
        } else {
            Either::Right(router.call(request))
        }
    })
}

/// The pattern of a path that belongs to the card, the door or MCP.
pub fn busy(path: &str) -> Option<&'static str> {
    match path.strip_prefix(door::PATH) {
        Some(rest) if rest.contains("/.well-known/") => Some("/a2a/v1/agents/{agent}/.well-known/{card}"),
        Some(_) => Some("/a2a/v1/agents/{agent}"),
        None if path.starts_with(website::PATH) => Some("/website/agents/{agent}"),
        None if path.starts_with(MCP_PATH) => Some("/mcp/agents/{agent}"),
        None if path.starts_with("/agent-cards") => Some("/agent-cards/{link}"),
        None => path.starts_with("/.well-known/agent").then_some("/.well-known/{card}"),
    }
}
