//! Calling an agent over JSON-RPC, in either revision.
//!
//! [`Client`] has the protocol's methods. [`Client::ask`] runs a whole turn on them, streamed or polled, and reports
//! it as plain [`CallEvent`]s.

mod answer;
mod events;
mod route;
mod running;
mod transcript;

use std::time::Duration;

use a2a::{
    Event, Message, Revision, Task,
    wire::{Method, RpcError, Spelled, VERSION_HEADER},
};
pub use answer::Answer;
use futures::stream::BoxStream;
use http::{
    StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use outbound::{Policy, TransferError, body_within};
use reqwest::Response;
pub use route::{KeyPlacement, Route};
pub use running::RunningCall;
use secrecy::SecretString;
use serde_json::{Value, json};
use tokio::time::timeout;
pub use transcript::{CallEvent, FinalStatus};

/// The most bytes in one reply, in one event of a stream, and in all the events of one turn.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
/// How long an agent may work without a word.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a get or a cancel may take.
pub const LOOKUP_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error("the agent answered HTTP {status}{}", .message.as_ref().map(|said| format!(": {said}")).unwrap_or_default())]
    Status { status: StatusCode, message: Option<String> },
    #[error("the agent refused: {0}")]
    Rpc(RpcError),
    #[error("the reply is not A2A: {0}")]
    Malformed(String),
    #[error("the stream ended before the answer did")]
    CutShort,
}

impl CallError {
    /// Whether the agent turned the request away in a manner that a newer card might explain.
    pub fn blames_card(&self) -> bool {
        match self {
            Self::Status { status, .. } => matches!(status.as_u16(), 300..=399 | 401 | 403..=405 | 410),
            Self::Rpc(error) => matches!(
                error.code,
                RpcError::METHOD_NOT_FOUND
                    | RpcError::UNSUPPORTED_OPERATION
                    | RpcError::CONTENT_TYPE_NOT_SUPPORTED
                    | RpcError::VERSION_NOT_SUPPORTED
            ),
            _ => false,
        }
    }

    fn is_disconnection(&self) -> bool {
        matches!(self, Self::CutShort | Self::Transfer(TransferError::Connection(_)))
    }
}

/// It follows no redirect, so its key goes to its route's address and nowhere else.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    route: Route,
    key: Option<SecretString>,
}

impl Client {
    pub fn new(policy: &Policy, route: Route, key: Option<SecretString>) -> Result<Self, CallError> {
        Ok(Self { http: policy.client_for(&route.url).map_err(TransferError::from)?, route, key })
    }

    /// A task or a message. Unless `blocking`, the task may have only just begun.
    pub async fn send(&self, message: &Message, blocking: bool) -> Result<Event, CallError> {
        self.call(Method::Send, self.send_params(message, blocking), SILENCE_TIMEOUT).await
    }

    pub async fn stream(&self, message: &Message) -> Result<BoxStream<'static, Result<Event, CallError>>, CallError> {
        let params = self.send_params(message, true);
        let opened = timeout(SILENCE_TIMEOUT, async { events::of(self.post(Method::Stream, params).await?).await });
        opened.await.map_err(TransferError::from)?
    }

    pub async fn get(&self, task_id: &str) -> Result<Task, CallError> {
        self.task_call(Method::Get, task_id).await
    }

    pub async fn cancel(&self, task_id: &str) -> Result<Task, CallError> {
        self.task_call(Method::Cancel, task_id).await
    }

    async fn task_call(&self, method: Method, task_id: &str) -> Result<Task, CallError> {
        match self.call(method, json!({"id": task_id}), LOOKUP_TIMEOUT).await? {
            Event::Task(task) => Ok(task),
            _ => Err(CallError::Malformed("the result is not a task".to_owned())),
        }
    }

    fn send_params(&self, message: &Message, blocking: bool) -> Value {
        let configuration = match self.route.revision {
            // Required in early 0.2; empty means any.
            Revision::V03 => json!({"blocking": blocking, "acceptedOutputModes": []}),
            Revision::V10 => json!({"returnImmediately": !blocking}),
        };
        json!({"message": Spelled(self.route.revision, message), "configuration": configuration})
    }

    async fn call(&self, method: Method, params: Value, limit: Duration) -> Result<Event, CallError> {
        let exchange = async { events::read(&body_within(self.post(method, params).await?, MAX_REPLY_BYTES).await?) };
        timeout(limit, exchange).await.map_err(TransferError::from)?
    }

    async fn post(&self, method: Method, mut params: Value) -> Result<Response, CallError> {
        let Route { url, revision, tenant, placement, .. } = &self.route;
        if let (Revision::V10, Some(tenant)) = (revision, tenant) {
            params["tenant"] = tenant.as_str().into();
        }
        let body = json!({"jsonrpc": "2.0", "id": fresh_id(), "method": method.name(*revision), "params": params});
        let accepted =
            if method == Method::Stream { "text/event-stream, application/json" } else { "application/json" };
        let request = self.http.post(url.clone()).header(CONTENT_TYPE, "application/json").header(ACCEPT, accepted);
        let mut request = request.header(VERSION_HEADER, revision.as_str()).body(body.to_string());
        if let Some(key) = &self.key {
            request = placement.attach(request, key);
        }

        let response = request.send().await.map_err(TransferError::from)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = body_within(response, MAX_REPLY_BYTES).await.unwrap_or_default();
        Err(match events::read(&body) {
            // Some servers give the protocol's errors a status of their own.
            Err(CallError::Rpc(error)) if matches!(status.as_u16(), 400 | 500) => CallError::Rpc(error),
            Err(CallError::Rpc(error)) => CallError::Status { status, message: Some(error.message.into_owned()) },
            _ => CallError::Status { status, message: None },
        })
    }
}

/// An id for a request or a message.
pub fn fresh_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
