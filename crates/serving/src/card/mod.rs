//! The addresses at which a card is read, and the keys that verify it.

mod link;
mod reply;
mod well_known;

use axum::{
    Router,
    http::{HeaderValue, header, request::Parts},
    routing::get,
};
use domain::{App, base::ClientAddress, publishing::readers::CardRequest};
pub use link::read as read_link;

use crate::door;

pub const LINKS: &str = "/agent-cards/";
/// Where clients look for a card beneath an address; older ones know only the second.
const WELL_KNOWN: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];

pub fn routes() -> Router<App> {
    let mut routes = Router::new().route("/.well-known/jwks.json", get(well_known::jwks).options(reply::preflight));
    for path in ["/agent-cards", "/agent-cards/", "/agent-cards/{*link}"] {
        routes = routes.route(path, get(link::read).options(reply::preflight));
    }
    for path in WELL_KNOWN {
        let beneath_endpoint = format!("{}{{agent}}{path}", door::PATH);
        routes = routes.route(path, get(well_known::of_origin).options(reply::preflight));
        routes = routes.route(&beneath_endpoint, get(well_known::of_endpoint).options(reply::preflight));
    }
    routes
}

fn card_request(request: &Parts) -> CardRequest<'_> {
    let bytes = |name| request.headers.get(name).map(HeaderValue::as_bytes);
    CardRequest {
        address: ClientAddress::of(request),
        user_agent: bytes(header::USER_AGENT).unwrap_or_default(),
        if_none_match: bytes(header::IF_NONE_MATCH),
    }
}
