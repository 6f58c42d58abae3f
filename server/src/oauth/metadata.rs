//! What a client reads to find its way.

use axum::{
    Json,
    extract::State,
    http::Uri,
    response::{IntoResponse, Response},
};
use domain::{
    App,
    base::oauth::{AUTHORIZE_PATH, REGISTER_PATH, RESOURCE_METADATA_PATH, REVOKE_PATH, SCOPE, TOKEN_PATH},
    publishing::oauth::{clients::AUTH_METHODS, resources, tokens::GRANT_TYPES},
};
use serde_json::json;

use super::reply::{OauthResult, not_offered};

/// RFC 8414. It offers no client ID metadata documents, which would have the server fetch a stranger's address.
pub async fn of_server(State(app): State<App>) -> OauthResult<Response> {
    if !resources::is_offered(&app, None).await? {
        return Ok(not_offered().await);
    }
    let at = |path| format!("{}{path}", app.settings.public_url);
    let metadata = json!({
        "issuer": at(""),
        "authorization_endpoint": at(AUTHORIZE_PATH),
        "token_endpoint": at(TOKEN_PATH),
        "registration_endpoint": at(REGISTER_PATH),
        "revocation_endpoint": at(REVOKE_PATH),
        "scopes_supported": [SCOPE],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": true,
    });
    Ok(Json(metadata).into_response())
}

/// RFC 9728. It is made from the address alone, so it is the same for an agent that does not exist.
pub async fn of_resource(State(app): State<App>, uri: Uri) -> OauthResult<Response> {
    let path = uri.path().strip_prefix(RESOURCE_METADATA_PATH).unwrap_or_default();
    let Some((channel, agent)) = resources::at_path(&app, path) else { return Ok(not_offered().await) };
    if !resources::is_offered(&app, Some(channel)).await? {
        return Ok(not_offered().await);
    }
    let origin = &app.settings.public_url;
    let metadata = json!({
        "resource": origin.endpoint(channel, agent),
        "authorization_servers": [origin.to_string()],
        "scopes_supported": [SCOPE],
        "bearer_methods_supported": ["header"],
    });
    Ok(Json(metadata).into_response())
}
