//! Calls a server function, after the checks that Leptos leaves out.

use app::{page_update::GENERATION_HEADER, request::MemberRequest};
use axum::{
    Json, Router,
    body::{Body, to_bytes},
    extract::{DefaultBodyLimit, Request, State},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use domain::{App, Error, ErrorKind, Result, catalog::skill_files::LARGEST_UPLOAD, people::versions};
use leptos::{prelude::provide_context, server_fn::axum::server_fn_paths};
use types::cabinet::Address;

use super::{
    cookies,
    request_context::{partner_request_of, request_context},
    status_of,
};
use crate::http::{BodyError, MANAGEMENT_BODY_LIMIT, members, read_body, read_members_body};

/// For the functions that need no sign-in.
const AUTH_BODY_LIMIT: usize = 16 << 10;
/// Room for a question that is tried on the partner's page.
const PARTNER_BODY_LIMIT: usize = 64 << 10;
/// The function that takes skills and documents.
const UPLOAD: &str = "/skills/upload";

pub fn routes() -> Router<App> {
    // `call` has limits of its own. Leptos would apply axum's 2 MB after those.
    let call = post(call).layer(DefaultBodyLimit::disable());
    Address::action_patterns().iter().fold(Router::new(), |router, pattern| router.route(pattern, call.clone()))
}

async fn call(State(app): State<App>, request: Request) -> Response {
    checked_call(app, request).await.unwrap_or_else(|error| (status_of(&error), Json(error)).into_response())
}

async fn checked_call(app: App, request: Request) -> Result<Response> {
    let (mut request, body) = request.into_parts();
    let context = request_context(app, &request)?;
    let unknown = || Error::new(ErrorKind::NotFound, "The server does not know this action. Reload the page.");
    let mut partner_request = None;
    let (team, endpoint) = match Address::parse(request.uri.path()) {
        Some(Address::AuthAction(endpoint)) => (None, endpoint),
        Some(Address::PartnerAction(endpoint)) => {
            partner_request = partner_request_of(&context, &request).await?;
            (None, endpoint)
        }
        Some(Address::TeamAction(team, endpoint)) => (Some(team), endpoint),
        _ => return Err(unknown()),
    };
    if !server_fn_paths().any(|known| known == (&endpoint, Method::POST)) {
        return Err(unknown());
    }
    let team_limit = if endpoint == UPLOAD { LARGEST_UPLOAD } else { MANAGEMENT_BODY_LIMIT };
    // The only place where a server function gets its team.
    let (mut member_request, limit) = match team {
        Some(team) => (Some(context.in_team(team).await?.ok_or_else(app::action::signed_out)?), team_limit),
        None if partner_request.is_some() => (None, PARTNER_BODY_LIMIT),
        None => (None, AUTH_BODY_LIMIT),
    };
    if let Some(MemberRequest { member, .. }) = &member_request
        && !Address::is_action_for_viewers(&endpoint)
    {
        member.require_more_than_viewer()?;
    }
    if let (Some(MemberRequest { member, .. }), Some(seen)) =
        (&mut member_request, request.headers.get(GENERATION_HEADER))
    {
        let seen = seen.to_str().ok().and_then(|seen| seen.parse().ok());
        versions::require_no_update_since(member, seen.ok_or_else(unknown)?);
    }
    let body = match &member_request {
        Some(MemberRequest { app, member, .. }) => {
            read_members_body(app, body, limit, &members::admit(app, &request.extensions, member).await?).await
        }
        None => read_body(body, limit, partner_request.as_ref().map(|partner| &partner.claim)).await,
    };
    let body = body.map_err(|error| match error {
        BodyError::NoRoom(error) => error,
        BodyError::TooLarge { .. } => Error::new(ErrorKind::TooLarge, error.to_string()),
        BodyError::Broken(_) => Error::new(ErrorKind::Invalid, error.to_string()),
    })?;

    // Leptos knows a function by its endpoint alone.
    request.uri = endpoint.parse().map_err(Error::internal)?;
    // It answers a request that accepts HTML with a redirect, and drops the function's reply.
    request.headers.remove(header::ACCEPT);
    let request = Request::from_parts(request, Body::from(body));
    let provided = context.clone();
    let provide = move || {
        provide_context(provided.clone());
        if let Some(member_request) = &member_request {
            provide_context(member_request.clone());
        }
        if let Some(partner_request) = &partner_request {
            provide_context(partner_request.clone());
        }
    };
    let mut response = leptos_axum::handle_server_fns_with_context(provide, request).await.into_response();
    if response.status() == StatusCode::OK {
        cookies::write(&context, response.headers_mut());
        return Ok(response);
    }
    // It also answers every error with 500.
    let error = to_bytes(response.into_body(), usize::MAX).await.map_err(Error::internal)?;
    Err(serde_json::from_slice(&error).map_err(Error::internal)?)
}
