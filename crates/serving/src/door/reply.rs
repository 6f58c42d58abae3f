//! The door's HTTP replies.

use std::{convert::Infallible, time::Duration};

use a2a::wire::{ReplyTo, RpcError};
use axum::{
    body::{Body, Bytes},
    http::{HeaderName, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{publishing::access::DoorRefusal, tasks::TaskError};
use futures::{Stream, StreamExt};
use types::{Error, ErrorKind};

use crate::http::BodyError;

pub const CHALLENGE: HeaderValue = HeaderValue::from_static(r#"ApiKey realm="a2a", header="X-Embed-Key""#);
pub const JSON: HeaderValue = HeaderValue::from_static("application/json");
pub const EVENTS: HeaderValue = HeaderValue::from_static("text/event-stream");
/// Python's clients give up after five silent seconds.
pub const KEEP_ALIVE: Duration = Duration::from_secs(2);

/// The specification has no code for HTTP 404; this one is free.
const NO_AGENT: i32 = -32044;

fn json(write: impl FnOnce(&mut Vec<u8>)) -> Response {
    let mut out = Vec::with_capacity(1024);
    write(&mut out);
    with_type(out.into(), JSON)
}

/// What a notification gets.
pub fn none() -> Response {
    (StatusCode::NO_CONTENT, [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")]).into_response()
}

/// A reply that proxies must pass on as it comes.
pub fn unbuffered(content_type: HeaderValue, chunks: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let mut response = with_type(Body::from_stream(chunks.map(Ok::<_, Infallible>)), content_type);
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, const { HeaderValue::from_static("no-store, no-transform") });
    headers.insert(const { HeaderName::from_static("x-accel-buffering") }, const { HeaderValue::from_static("no") });
    response
}

pub fn with_type(body: Body, content_type: HeaderValue) -> Response {
    let mut response = Response::new(body);
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, content_type);
    // The door takes no cookies, so a page can do here only what its key allows anywhere.
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, const { HeaderValue::from_static("*") });
    response
}

pub async fn preflight() -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*, a2a-version, authorization, content-type, x-embed-key"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, allowed).into_response()
}

pub async fn only_post() -> Response {
    let error = RpcError::invalid_request("HTTP 405: this address takes JSON-RPC calls by POST.");
    ErrorReply::new(StatusCode::METHOD_NOT_ALLOWED, error).reply(&ReplyTo::default())
}

/// A JSON-RPC error with its HTTP status and headers. Some clients show only the message, so that repeats status and wait.
pub struct ErrorReply {
    status: StatusCode,
    pub error: RpcError,
    retry_after: Option<Duration>,
}

impl ErrorReply {
    pub fn new(status: StatusCode, error: RpcError) -> Self {
        Self { status, error, retry_after: None }
    }

    /// Outside JSON-RPC, an error must not come as HTTP 200.
    pub fn or_status(self, status: StatusCode) -> Self {
        if self.status == StatusCode::OK { Self { status, ..self } } else { self }
    }

    pub fn reply(self, to: &ReplyTo) -> Response {
        // A refusal with a status of its own is HTTP's, and reaches a notification too.
        if self.status == StatusCode::OK && to.is_notification {
            return none();
        }
        if self.status == StatusCode::OK && to.refuses_with_event(&self.error) {
            let mut out = Vec::new();
            to.error_event(&mut out, &self.error);
            return with_type(out.into(), EVENTS);
        }
        let mut response = json(|out| to.error(out, &self.error));
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, CHALLENGE);
        }
        if let Some(wait) = self.retry_after {
            headers.insert(header::RETRY_AFTER, wait.as_secs().into());
            headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("retry-after"));
        }
        response
    }
}

impl From<RpcError> for ErrorReply {
    fn from(error: RpcError) -> Self {
        Self::new(error.http_status(), error)
    }
}

impl From<BodyError> for ErrorReply {
    fn from(error: BodyError) -> Self {
        if let BodyError::NoRoom(error) = error {
            return error.into();
        }
        Self::new(error.status(), RpcError::invalid_request(format!("HTTP {}: {error}", error.status().as_u16())))
    }
}

impl From<Error> for ErrorReply {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::NotFound => RpcError::task_not_found().into(),
            ErrorKind::Unavailable => Self {
                status: StatusCode::SERVICE_UNAVAILABLE,
                error: RpcError::new(RpcError::UNAVAILABLE, format!("HTTP 503: {error}")),
                retry_after: Some(Duration::from_secs(5)),
            },
            ErrorKind::Throttled => Self {
                retry_after: Some(Duration::from_secs(1)),
                ..RpcError::rate_limited(format!("HTTP 429: {error}")).into()
            },
            _ => RpcError::internal().into(),
        }
    }
}

impl From<DoorRefusal> for ErrorReply {
    fn from(refusal: DoorRefusal) -> Self {
        match refusal {
            DoorRefusal::Key => {
                RpcError::unauthorized("HTTP 401: send a valid partner key in the X-Embed-Key header.").into()
            }
            DoorRefusal::Agent => Self::new(
                StatusCode::NOT_FOUND,
                RpcError::new(NO_AGENT, "HTTP 404: no agent answers this key at this address. Read its card again."),
            ),
            DoorRefusal::Failed(error) => error.into(),
        }
    }
}

impl From<TaskError> for ErrorReply {
    fn from(refusal: TaskError) -> Self {
        match refusal {
            TaskError::NotFound => RpcError::task_not_found().into(),
            TaskError::NoPushConfig => RpcError::new(RpcError::TASK_NOT_FOUND, refusal.to_string()).into(),
            TaskError::NotCancelable => RpcError::task_not_cancelable().into(),
            TaskError::WrongState(why) => RpcError::unsupported_operation(why).into(),
            TaskError::Invalid(why) => RpcError::invalid_params(why).into(),
            TaskError::Unsupported(why) => RpcError::content_type_not_supported(why).into(),
            TaskError::Limited { wait, .. } => {
                Self { retry_after: Some(wait), ..RpcError::rate_limited(format!("HTTP 429: {refusal}")).into() }
            }
            TaskError::Failed(error) => error.into(),
        }
    }
}
