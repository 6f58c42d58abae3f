//! The addresses at which a card is read.

mod link;
mod reply;

use axum::{Router, routing::get};
use domain::App;

pub fn routes() -> Router<App> {
    let link = || get(link::read).options(reply::preflight);
    Router::new().route("/agent-cards", link()).route("/agent-cards/", link()).route("/agent-cards/{*link}", link())
}
