//! The website channel: a script for the owner's pages, the chat in its frame, and the calls that the chat makes.
//!
//! A visitor's browser makes up a secret and sends it as a Bearer token. It names their thread, and nothing else does.
//! The calls allow no other origin, and the header makes a browser ask first, so only the frame can make them.

mod pages;
mod refusal;
mod rendered;
mod stream;

use std::pin::pin;

use axum::{
    Extension, Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderName, HeaderValue, StatusCode, header, request::Parts},
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use domain::{
    App,
    base::ClientAddress,
    publishing::access::Visitor,
    tasks::visitor::{self, VisitorRequest, VisitorTurn},
};
use refusal::Refusal;
use serde::Deserialize;

use crate::{
    door::claim_head,
    http::{Problem, bearer_token, download_file, read_body},
};

pub const PATH: &str = "/website/agents/";
/// Room for the longest message, with every character escaped.
const MAX_BODY: usize = 32 << 10;
/// Set on every reply that has not set its own.
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", "default-src 'none'"),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-robots-tag", "noindex"),
];

type Reply = Result<Response, Refusal>;

pub fn routes() -> Router<App> {
    let at = |rest| format!("{PATH}{{agent}}{rest}");
    Router::new()
        .route(&at(""), get(pages::frame))
        .route(&at("/embed.js"), get(pages::embed_script))
        .route(&at("/turns"), get(list_turns).post(send_message))
        .route(&at("/turns/{task}"), get(follow_turn))
        .route(&at("/turns/{task}/stop"), post(stop_turn))
        .route(&at("/turns/{task}/files/{file}"), get(download))
        .layer(map_response(secured))
}

async fn secured(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn open(app: &App, agent: &str, address: ClientAddress, head: &Parts) -> Result<VisitorRequest, Refusal> {
    let visitor = Visitor::check(app, agent.parse().ok(), bearer_token(&head.headers), address).await?;
    let request = VisitorRequest::open(app, visitor)?;
    claim_head(&request.claim, head)?;
    Ok(request)
}

#[derive(Deserialize)]
struct Typed {
    text: String,
}

async fn send_message(
    State(app): State<App>,
    Path(agent): Path<String>,
    Extension(address): Extension<ClientAddress>,
    head: Parts,
    body: Body,
) -> Reply {
    let mut request = open(&app, &agent, address, &head).await?;
    let body = read_body(body, MAX_BODY, Some(&request.claim)).await?;
    let unreadable = |_| Problem::new(StatusCode::BAD_REQUEST, r#"The body must be JSON such as {"text": "Hello"}."#);
    let Typed { text } = serde_json::from_slice(&body).map_err(unreadable)?;
    // A body could otherwise be held back until the agent has been unpublished.
    request.visitor = Visitor::check(&app, agent.parse().ok(), bearer_token(&head.headers), address).await?;
    let follower = request.claim.run(pin!(visitor::send(&app, &request, &text))).await?;
    Ok(stream::reply(app, request, follower))
}

async fn list_turns(
    State(app): State<App>,
    Path(agent): Path<String>,
    Extension(address): Extension<ClientAddress>,
    head: Parts,
) -> Reply {
    let request = open(&app, &agent, address, &head).await?;
    let turns = request.claim.run(pin!(visitor::recent(&app, &request))).await?;
    let json = request.claim.work_on(turns.iter().map(VisitorTurn::bytes).sum(), || rendered::list(turns)).await;
    // Markup can be several times the size of its Markdown.
    request.claim.add_at_once(json.len().saturating_sub(request.claim.bytes()))?;
    Ok(([(header::CONTENT_TYPE, "application/json")], request.claim.kept_by(json)).into_response())
}

async fn follow_turn(
    State(app): State<App>,
    Path((agent, task)): Path<(String, String)>,
    Extension(address): Extension<ClientAddress>,
    head: Parts,
) -> Reply {
    let request = open(&app, &agent, address, &head).await?;
    let follower = request.claim.run(pin!(visitor::follow(&app, &request, &task))).await?;
    Ok(stream::reply(app, request, follower))
}

async fn stop_turn(
    State(app): State<App>,
    Path((agent, task)): Path<(String, String)>,
    Extension(address): Extension<ClientAddress>,
    head: Parts,
) -> Reply {
    let request = open(&app, &agent, address, &head).await?;
    request.claim.run(pin!(visitor::stop(&app, &request, &task))).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

async fn download(
    State(app): State<App>,
    Path((agent, task, file)): Path<(String, String, String)>,
    Extension(address): Extension<ClientAddress>,
    head: Parts,
) -> Reply {
    let request = open(&app, &agent, address, &head).await?;
    Ok(download_file(request.claim.run(pin!(visitor::download(&app, &request, &task, &file))).await?))
}
