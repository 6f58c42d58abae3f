//! Calls a server function, after the checks that Leptos leaves out.

use axum::{
    Json,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{App, Error, ErrorKind, Result};
use leptos::{prelude::provide_context, server_fn::axum::server_fn_paths};

use super::{
    arrival::{arrive, recognise},
    status_of,
};

const LOBBY: &str = "/cabinet/do/lobby/";
const LOBBY_BODY_LIMIT: usize = 16 << 10;
/// Room for the longest skill, or a zip of skills.
const BODY_LIMIT: usize = 32 << 20;

pub async fn call(State(app): State<App>, request: Request) -> Response {
    checked_call(app, request).await.unwrap_or_else(|error| (status_of(&error), Json(error)).into_response())
}

async fn checked_call(app: App, request: Request) -> Result<Response> {
    let (mut request, body) = request.into_parts();
    let mut arrival = arrive(app, &mut request).await?;
    if !server_fn_paths().any(|known| known == (&arrival.path, Method::POST)) {
        return Err(Error::new(ErrorKind::NotFound, "The server does not know this action. Reload the page."));
    }
    recognise(&mut arrival).await?;
    let limit = match (arrival.path.starts_with(LOBBY), &arrival.member) {
        (true, _) => LOBBY_BODY_LIMIT,
        (false, Some(_)) => BODY_LIMIT,
        (false, None) => return Err(app::action::signed_out()),
    };
    let too_large =
        |_| Error::new(ErrorKind::TooLarge, format!("What was sent is over {} KiB, or was cut off.", limit >> 10));
    let body = to_bytes(body, limit).await.map_err(too_large)?;

    // Leptos answers a request that accepts HTML with a redirect, and drops the function's reply.
    request.headers.remove(header::ACCEPT);
    let request = Request::from_parts(request, Body::from(body));
    let context = move || provide_context(arrival.clone());
    let response = leptos_axum::handle_server_fns_with_context(context, request).await.into_response();
    if response.status() == StatusCode::OK {
        return Ok(response);
    }
    // It also answers every refusal with 500.
    let refusal = to_bytes(response.into_body(), usize::MAX).await.map_err(Error::internal)?;
    Err(serde_json::from_slice(&refusal).map_err(Error::internal)?)
}
