//! A partner's key or token in a request, and the challenge that tells a refused client where to get a token.

use axum::{
    http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts},
    response::Response,
};
use domain::{
    App,
    base::{
        ClientAddress,
        oauth::{RESOURCE_METADATA_PATH, SCOPE},
    },
    publishing::{
        access::{DoorRefusal, Partner, is_access_token},
        oauth::resources,
    },
};
use types::{AgentId, channels::Channel};

use super::CHALLENGE;
use crate::http::bearer_token;

/// The key or token in `X-Embed-Key`, or else as a Bearer token.
pub fn presented_key(headers: &HeaderMap) -> Option<&str> {
    let key = headers.get("x-embed-key").and_then(|key| key.to_str().ok()).map(str::trim);
    key.filter(|key| !key.is_empty()).or_else(|| bearer_token(headers))
}

pub fn check_partner<'a>(
    app: &'a App,
    channel: Channel,
    head: &'a Parts,
    agent: Option<AgentId>,
) -> impl Future<Output = Result<Partner, DoorRefusal>> + use<'a> {
    Partner::check(app, channel, presented_key(&head.headers), ClientAddress::of(head), agent)
}

/// Adds OAuth to the challenge of a 401, while any agent takes it on this channel. It never depends on the agent.
///
/// An A2A client learns of OAuth from the card, so there only one that sent a token is told.
pub async fn name_oauth(app: &App, channel: Channel, head: &Parts, mut response: Response) -> Response {
    let sent_token = presented_key(&head.headers).is_some_and(is_access_token);
    let path = head.uri.path().trim_end_matches('/');
    let is_wanted = response.status() == StatusCode::UNAUTHORIZED && (sent_token || channel == Channel::Mcp);
    if !is_wanted
        || resources::at_path(app, path).is_none()
        || resources::is_offered(app, Some(channel)).await != Ok(true)
    {
        return response;
    }
    let (origin, error) = (&app.settings.public_url, if sent_token { r#", error="invalid_token""# } else { "" });
    let bearer =
        format!(r#"Bearer resource_metadata="{origin}{RESOURCE_METADATA_PATH}{path}", scope="{SCOPE}"{error}"#);
    if let Ok(bearer) = HeaderValue::try_from(bearer) {
        let headers = response.headers_mut();
        // The TypeScript client reads only the first challenge.
        headers.insert(header::WWW_AUTHENTICATE, bearer);
        headers.append(header::WWW_AUTHENTICATE, CHALLENGE);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("www-authenticate"));
    }
    response
}
