//! A client's form, and the credentials in it or beside it.

use axum::{
    body::{Body, Bytes},
    extract::Request,
    http::{HeaderMap, header},
};
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use domain::{
    base::ClientAddress,
    publishing::oauth::{OauthError, clients::ClientCredentials},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::form_urlencoded;

use crate::http::read_body;

/// A stranger sends it, so nobody's share of memory pays for it.
const MAX_BODY: usize = 16 << 10;

pub async fn small_body(body: Body) -> Result<Bytes, OauthError> {
    read_body(body, MAX_BODY, None).await.map_err(|error| invalid(error.to_string()))
}

pub async fn read<T: DeserializeOwned>(request: Request) -> Result<(ClientCredentials, T), OauthError> {
    let (head, body) = request.into_parts();
    let body = small_body(body).await?;
    if body.starts_with(b"{") {
        return Err(invalid("Send a form, as application/x-www-form-urlencoded."));
    }
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(&body).filter(|(_, value)| !value.is_empty()) {
        if fields.insert(name.into(), value.as_ref().into()).is_some_and(|earlier| earlier != *value) {
            return Err(invalid("The form has two values for one parameter."));
        }
    }
    let in_form = |name| fields.get(name).and_then(Value::as_str).map(String::from);
    let (id, secret) = match basic(&head.headers) {
        Some((id, _)) if in_form("client_id").is_some_and(|other| other != id) => {
            return Err(invalid("The Authorization header and the form name different clients."));
        }
        Some((id, secret)) => (Some(id), Some(secret)),
        None => (in_form("client_id"), in_form("client_secret")),
    };
    let parameters = serde_json::from_value(fields.into()).map_err(|cause| invalid(cause.to_string()))?;
    Ok((ClientCredentials { id, secret, from: ClientAddress::of(&head) }, parameters))
}

/// RFC 6749 has both halves encoded as in a form.
fn basic(headers: &HeaderMap) -> Option<(String, String)> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    let pair = BASE64.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let (id, secret) = str::from_utf8(&pair).ok()?.split_once(':')?;
    let decoded = |half: &str| form_urlencoded::parse(half.as_bytes()).map(|(text, _)| text).collect();
    Some((decoded(id), decoded(secret)))
}

fn invalid(why: impl Into<String>) -> OauthError {
    OauthError::new("invalid_request", why)
}
