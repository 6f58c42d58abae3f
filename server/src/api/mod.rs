//! The management API.
//!
//! A subject is a module with a `routes()` and a line in [`subjects`]. Its handlers declare their success and any
//! refusal of their own; `document` adds the refusals that all share. The first id in a path is always `{id}`.

mod agents;
mod alerts;
mod audit;
mod cards;
mod channels;
mod chat;
mod connections;
mod conversations;
mod counterparties;
mod document;
mod events;
mod extract;
mod links;
mod notes;
mod page;
mod parameters;
mod partners;
mod search;
mod settings_files;
mod signing;
mod skill_files;
mod skills;
mod team;
mod tokens;
mod usage;
mod versions;

use axum::{
    Extension, Router,
    body::Bytes,
    http::{HeaderValue, Method, StatusCode, header},
    middleware::from_fn_with_state,
    routing::get,
};
use document::Section;
use domain::App;
use extract::{ApiResult, Created, Json, Path, Query, TokenHolder};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;

use crate::http::Problem;

type Routes = OpenApiRouter<App>;

fn subjects() -> Vec<(&'static str, &'static str, Routes)> {
    vec![
        ("Agents", "Agents, and the skills they use.", agents::routes()),
        ("Channels", "An agent's publication on A2A, on MCP and on a website.", channels::routes()),
        ("Skills", "The team's library of skills.", skills::routes()),
        ("Skill files", "Skills in and out, as SKILL.md files and zips.", skill_files::routes()),
        ("Settings files", "The team's agents, skills and partners as a folder for git.", settings_files::routes()),
        ("Search", "What an agent finds in its skills, and the questions that it declined.", search::routes()),
        ("Connections", "The team's ways to model providers.", connections::routes()),
        ("Chat", "A member's own talk with an agent.", chat::routes()),
        ("Notes", "What an agent keeps in mind in its team's own turns.", notes::routes()),
        ("Card and link", "An agent's card, and the secret link to it.", links::routes()),
        ("Publishing", "Who may read a card, its history, and who holds which version.", cards::routes()),
        ("Signing keys", "The keys that sign this server's cards.", signing::routes()),
        ("Conversations", "What partners and visitors asked and were answered.", conversations::routes()),
        ("Usage", "Calls, tokens, cost and latency.", usage::routes()),
        ("Alerts", "The team's webhook, and what was sent to it.", alerts::routes()),
        ("Partners", "Who may call which agent, with which key and within which limits.", partners::routes()),
        ("Team", "The team, its members and its invitations.", team::routes()),
        ("Audit", "Who did what to which thing, from the cabinet, the API and the command line.", audit::routes()),
        ("Directory", "Counterparties: other people's agents, known by their cards.", counterparties::routes()),
        ("Tokens", "The tokens that this API takes.", tokens::routes()),
    ]
}

pub fn routes(app: &App) -> Router<App> {
    let mut router = Router::new();
    let mut sections = Vec::new();
    for (name, about, routes) in subjects() {
        let (routes, api) = routes.split_for_parts();
        router = router.merge(routes);
        sections.push(Section { name, about, api });
    }
    let document = document::assemble(&app.settings.public_url.to_string(), sections);
    let json = ([(header::CONTENT_TYPE, "application/json")], Bytes::from(document.to_string()));
    router
        .route("/openapi.json", get(json))
        .layer(from_fn_with_state(versions::VersionedPaths::of(&document), versions::tag_reply))
        .layer(Extension(parameters::Parameters::of(&document)))
        .method_not_allowed_fallback(wrong_method)
        .layer(SetResponseHeaderLayer::overriding(header::CACHE_CONTROL, HeaderValue::from_static("no-store")))
        .merge(page::routes())
}

pub async fn unknown_address() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "There is nothing at this address. /docs/api lists the management API.")
}

async fn wrong_method(method: Method) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("This address does not take {method}. See the Allow header."))
}
