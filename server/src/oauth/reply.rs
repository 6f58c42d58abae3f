use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::publishing::oauth::OauthError;
use serde_json::json;

use crate::api;

pub type OauthResult<T> = Result<T, ErrorReply>;

/// An error as RFC 6749 writes it.
pub struct ErrorReply(OauthError);

impl<E: Into<OauthError>> From<E> for ErrorReply {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for ErrorReply {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let header = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, r#"Basic realm="oauth""#)]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "10")]),
            _ => None,
        };
        (status, header, Json(json!({"error": self.0.code, "error_description": self.0.error.message}))).into_response()
    }
}

/// Until a binding has OAuth on, clients find nothing to discover.
pub async fn not_offered() -> Response {
    api::unknown_address().await.into_response()
}

pub async fn for_any_origin(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::PRAGMA, HeaderValue::from_static("no-cache"));
    response
}
