//! OAuth's endpoints. They take no cookie, so any origin may call them. The consent itself is on the partner's page.

mod form;
mod metadata;
mod reply;

use axum::{
    Json, Router,
    extract::{RawQuery, Request, State},
    http::StatusCode,
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use domain::{
    App,
    base::oauth::{
        AUTHORIZE_PATH, REGISTER_PATH, RESOURCE_METADATA_PATH, REVOKE_PATH, SCOPE, SERVER_METADATA_PATH, TOKEN_PATH,
    },
    publishing::oauth::{OauthError, clients, resources, tokens},
};
use reply::{OauthResult, not_offered};
use serde::Deserialize;
use serde_json::{Value, json};
use serving::door::preflight;
use types::{
    Timestamp,
    cabinet::{Address, PartnerPage},
};

pub fn routes() -> Router<App> {
    Router::new()
        .route(SERVER_METADATA_PATH, get(metadata::of_server).options(preflight))
        .route(&format!("{RESOURCE_METADATA_PATH}/{{*resource}}"), get(metadata::of_resource).options(preflight))
        .route(AUTHORIZE_PATH, get(authorize))
        .route(REGISTER_PATH, post(register).options(preflight))
        .route(TOKEN_PATH, post(issue_tokens).options(preflight))
        .route(REVOKE_PATH, post(revoke_token).options(preflight))
        .layer(map_response(reply::for_any_origin))
}

/// The partner's cookie is sent only to its page.
async fn authorize(RawQuery(query): RawQuery) -> Redirect {
    Redirect::to(&format!("{}?{}", Address::Partner(PartnerPage::Consent), query.unwrap_or_default()))
}

async fn register(State(app): State<App>, request: Request) -> OauthResult<Response> {
    if !resources::is_offered(&app, None).await? {
        return Ok(not_offered().await);
    }
    let new = serde_json::from_slice(&form::small_body(request.into_body()).await?);
    let new =
        new.map_err(|cause| OauthError::new("invalid_client_metadata", format!("The body is wrong: {cause}.")))?;
    let client = clients::register(&app, new)?;
    let mut reply = json!({
        "client_id": client.id,
        "client_id_issued_at": Timestamp::now().utc().timestamp(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": client.auth_method,
        "grant_types": clients::APP_GRANT_TYPES,
        "response_types": ["code"],
        "scope": SCOPE,
    });
    if let Some(secret) = client.secret {
        (reply["client_secret"], reply["client_secret_expires_at"]) = (secret.into(), 0.into());
    }
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

async fn issue_tokens(State(app): State<App>, request: Request) -> OauthResult<Json<Value>> {
    let (client, request) = form::read(request).await?;
    let issued = tokens::issue(&app, &client, request).await?;
    let mut reply = json!({
        "access_token": issued.access,
        "token_type": "Bearer",
        "expires_in": issued.lifetime.as_secs(),
        "scope": SCOPE,
    });
    if let Some(refresh) = issued.refresh {
        reply["refresh_token"] = refresh.into();
    }
    Ok(Json(reply))
}

#[derive(Deserialize)]
struct Revocation {
    token: Option<String>,
}

async fn revoke_token(State(app): State<App>, request: Request) -> OauthResult<()> {
    let (client, Revocation { token }) = form::read(request).await?;
    Ok(tokens::revoke(&app, &client, token).await?)
}
