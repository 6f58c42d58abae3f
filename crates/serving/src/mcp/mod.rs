//! An agent as a remote MCP server, over Streamable HTTP. Each request stands alone, so any replica answers it.
//!
//! The key, the body and the limits are handled as at the door, and rmcp then speaks the protocol.

mod handler;
mod progress;
mod reply;
mod result;
mod tool;

use std::{pin::pin, sync::Arc};

use crate::{
    Presence,
    door::{ErrorReply, KEEP_ALIVE, add_rate_limits, check_partner, claim_head, name_oauth, passed_headers},
};
use a2a::{
    View,
    wire::{ReplyTo, RpcError, limits::MAX_REQUEST_ITEMS},
};
use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use domain::{App, base::MCP_PATH, tasks::PartnerMeter};
use handler::AgentServer;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use types::channels::Channel;

use crate::http::read_body;

/// `ask` takes only text.
const MAX_BODY: usize = 1 << 20;
/// rmcp holds a request as a tree, and copies that while it tries each kind of message.
const COPIES_OF_BODY: usize = 3;

pub fn routes() -> Router<App> {
    let server = || post(call).options(preflight).fallback(only_post);
    Router::new().route(&format!("{MCP_PATH}{{agent}}"), server()).route(&format!("{MCP_PATH}{{agent}}/"), server())
}

async fn call(State(app): State<App>, request: Request) -> Response {
    let mut meter = None;
    let answered = answer(app, request, &mut meter).await;
    let mut response = answered.unwrap_or_else(refused);
    meter.iter().for_each(|meter| add_rate_limits(&mut response, meter));
    response
}

fn refused(refusal: ErrorReply) -> Response {
    refusal.or_status(StatusCode::BAD_REQUEST).reply(&ReplyTo::default())
}

/// Fills in `meter` as soon as the partner is known, so that a refusal has its limits too.
async fn answer(app: App, request: Request, meter: &mut Option<PartnerMeter>) -> Result<Response, ErrorReply> {
    let (mut head, body) = request.into_parts();
    let agent = head.uri.path().strip_prefix(MCP_PATH).and_then(|id| id.trim_end_matches('/').parse().ok());
    let connection = head.extensions.remove::<Presence>().map(Presence::keyed);
    // The key is judged before the body is read, so that a stranger cannot make the server hold one.
    let check = || check_partner(&app, Channel::Mcp, &head, agent);
    let partner = match check().await {
        Ok(partner) => partner,
        Err(refusal) => return Ok(name_oauth(&app, Channel::Mcp, &head, refused(refusal.into())).await),
    };
    *meter = Some(PartnerMeter::of(&app, &partner));
    let claim = partner.claim(&app)?;
    claim_head(&claim, &head)?;
    claim.keep(connection);
    let body = read_body(body, MAX_BODY, Some(&claim)).await?;
    claim.work_on(body.len(), || check_shape(&body)).await?;
    claim.add(body.len() * COPIES_OF_BODY).await?;
    // Again, or a body could be held back past a revocation.
    let partner = check().await?;

    let server = AgentServer { app, partner, claim: claim.clone(), headers: passed_headers(&head.headers) };
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config());
    let request = Request::from_parts(head, Body::from(body));
    let working = claim.clone();
    let replying = async move { working.run(pin!(service.handle(request))).await.map(Body::new) };
    Ok(reply::kept_alive(Box::pin(replying), claim).await)
}

/// No cookie or network opens anything here, so a rebound name or a foreign origin gains nothing without the key.
fn config() -> StreamableHttpServerConfig {
    StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_sse_keep_alive(Some(KEEP_ALIVE))
        .disable_allowed_hosts()
        .disable_allowed_origins()
}

/// A tree takes many times its text in memory, so its values are counted before any is made.
fn check_shape(body: &[u8]) -> Result<(), RpcError> {
    let json =
        serde_json::from_slice(body).map_err(|cause| RpcError::parse(format!("The body is not JSON: {cause}.")))?;
    if View::of(json).count() > MAX_REQUEST_ITEMS {
        return Err(RpcError::invalid_request(format!("The body has more than {MAX_REQUEST_ITEMS} names and values.")));
    }
    Ok(())
}

async fn preflight() -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*, authorization"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, allowed).into_response()
}

/// This is how a client learns that there is no stream to open and no session to end.
async fn only_post() -> Response {
    let error = RpcError::invalid_request("HTTP 405: this address takes MCP messages by POST.");
    let mut response = ErrorReply::new(StatusCode::METHOD_NOT_ALLOWED, error).reply(&ReplyTo::default());
    response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
    response
}
