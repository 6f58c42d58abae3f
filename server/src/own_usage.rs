//! A partner's limits and usage, read with its key.

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
    routing::get,
};
use domain::{
    App,
    base::{ClientAddress, OWN_USAGE_PATH},
    publishing::access::{DoorRefusal, KeyHolder},
    reports::usage,
};
use serving::door::{CHALLENGE, preflight, presented_key};

use crate::http::Problem;

pub fn routes() -> Router<App> {
    Router::new().route(OWN_USAGE_PATH, get(read).options(preflight))
}

async fn read(State(app): State<App>, head: Parts) -> Response {
    let found = async {
        let holder = KeyHolder::check(&app, presented_key(&head.headers), ClientAddress::of(&head)).await?;
        let _claim = holder.claim(&app)?;
        Ok(usage::own(&app, &holder).await?)
    };
    let mut response = match found.await {
        Ok(usage) => Json(usage).into_response(),
        Err(DoorRefusal::Failed(error)) => Problem::from(error).into_response(),
        Err(_) => {
            let problem = Problem::new(StatusCode::UNAUTHORIZED, "Send a valid partner key in the X-Embed-Key header.");
            ([(header::WWW_AUTHENTICATE, CHALLENGE)], problem).into_response()
        }
    };
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
