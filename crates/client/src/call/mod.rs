//! Calling an agent, in either revision.
//!
//! [`Client`] has the protocol's methods. [`Client::ask`] runs a whole turn on them, streamed or polled, and reports
//! it as [`CallEvent`]s.

mod answer;
mod error;
mod events;
mod route;
mod running;
mod transcript;

use std::time::Duration;

use a2a::{
    Event, Message, Revision, Task,
    wire::{Method, Spelled, VERSION_HEADER, limits::MAX_FILE_BYTES},
};
pub use answer::Answer;
use bytes::Bytes;
pub use error::CallError;
use futures::stream::BoxStream;
use http::{
    HeaderMap,
    header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER},
};
use outbound::{Policy, TransferError, body_within};
use reqwest::{RequestBuilder, Response};
pub use route::{KeyPlacement, Route};
pub use running::{Earlier, RunningCall};
use secrecy::SecretString;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::timeout;
pub use transcript::{CallEvent, FinalStatus};
use url::Url;

/// The most bytes in one reply or one event. A task can hold the largest file in each direction, in base64.
pub const MAX_REPLY_BYTES: usize = 72 << 20;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// How long an agent may work without a word. After that its task is polled.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a get, a cancel or the download of a file may take.
pub const LOOKUP_TIMEOUT: Duration = Duration::from_secs(60);

/// A message, with what its request says beside it.
#[derive(Debug, Clone, Default)]
pub struct Outgoing {
    pub message: Message,
    pub metadata: Option<Value>,
    /// Empty for any.
    pub accepted_output_modes: Vec<String>,
}

impl From<Message> for Outgoing {
    fn from(message: Message) -> Self {
        Self { message, ..Self::default() }
    }
}

/// It follows no redirect, so its key goes to its route's origin and nowhere else.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    route: Route,
    key: Option<SecretString>,
    headers: HeaderMap,
}

impl Client {
    pub fn new(policy: &Policy, route: Route, key: Option<SecretString>) -> Result<Self, CallError> {
        let http = policy.client_for(&route.url).map_err(TransferError::from)?;
        Ok(Self { http, route, key, headers: HeaderMap::new() })
    }

    /// Sends `headers` with every request.
    pub fn with_headers(self, headers: HeaderMap) -> Self {
        Self { headers, ..self }
    }

    /// A file's address, if it is relative or on the agent's own origin.
    pub fn own_address(&self, address: &str) -> Option<Url> {
        self.route.url.join(address).ok().filter(|url| url.origin() == self.route.url.origin())
    }

    /// A task or a message. Unless `blocking`, the task may have only just begun.
    pub async fn send(&self, outgoing: &Outgoing, blocking: bool) -> Result<Event, CallError> {
        self.call(Method::Send, self.send_params(outgoing, blocking), SILENCE_TIMEOUT).await
    }

    pub async fn stream(&self, outgoing: &Outgoing) -> Result<BoxStream<'static, Result<Event, CallError>>, CallError> {
        let params = self.send_params(outgoing, true);
        let opened = timeout(SILENCE_TIMEOUT, async { events::of(self.post(Method::Stream, params).await?).await });
        opened.await.map_err(TransferError::from)?
    }

    pub async fn get(&self, task_id: &str) -> Result<Task, CallError> {
        as_task(self.call(Method::Get, json!({"id": task_id}), LOOKUP_TIMEOUT).await?)
    }

    pub async fn cancel(&self, task_id: &str) -> Result<Task, CallError> {
        as_task(self.call(Method::Cancel, json!({"id": task_id}), LOOKUP_TIMEOUT).await?)
    }

    /// The task that has the message in its history, among those that changed after `since`, an RFC 3339 time.
    /// None means that there is none. An agent that cannot tell gives an error, as all of 0.3 do.
    pub async fn find_task_of(&self, message_id: &str, since: &str) -> Result<Option<Task>, CallError> {
        #[derive(Deserialize, Default)]
        #[serde(default, rename_all = "camelCase")]
        struct Page {
            tasks: Vec<Event>,
            next_page_token: String,
        }

        const MOST_PAGES: usize = 50;
        let cannot_tell = || CallError::Malformed("its tasks cannot be listed with their history".into());
        let mut params = json!({"statusTimestampAfter": since, "pageSize": 100});
        for _ in (0..MOST_PAGES).take_while(|_| self.route.revision == Revision::V10) {
            let page: Page = self.call(Method::List, params.clone(), LOOKUP_TIMEOUT).await?;
            for task in page.tasks {
                match as_task(task)? {
                    task if task.history.is_empty() => return Err(cannot_tell()),
                    task if task.history.iter().any(|sent| sent.message_id == message_id) => return Ok(Some(task)),
                    _ => {}
                }
            }
            if page.next_page_token.is_empty() {
                return Ok(None);
            }
            params["pageToken"] = page.next_page_token.into();
        }
        Err(cannot_tell())
    }

    /// Downloads what is at the path and query of `address` on the agent's own origin, with the key.
    pub async fn download(&self, address: &Url) -> Result<Bytes, CallError> {
        let mut url = self.route.url.clone();
        url.set_path(address.path());
        url.set_query(address.query());
        let response = self.exchange(self.http.get(url).timeout(LOOKUP_TIMEOUT)).await?;
        Ok(body_within(response, MAX_FILE_BYTES).await?.into())
    }

    fn send_params(&self, outgoing: &Outgoing, blocking: bool) -> Value {
        let mut configuration = match self.route.revision {
            Revision::V03 => json!({"blocking": blocking}),
            Revision::V10 => json!({"returnImmediately": !blocking}),
        };
        // Early 0.2 requires the list even when it is empty.
        if self.route.revision == Revision::V03 || !outgoing.accepted_output_modes.is_empty() {
            configuration["acceptedOutputModes"] = json!(outgoing.accepted_output_modes);
        }
        let mut params =
            json!({"message": Spelled(self.route.revision, &outgoing.message), "configuration": configuration});
        if let Some(metadata) = &outgoing.metadata {
            params["metadata"] = metadata.clone();
        }
        params
    }

    async fn call<T: DeserializeOwned>(&self, method: Method, params: Value, limit: Duration) -> Result<T, CallError> {
        let reply = async { events::read(&body_within(self.post(method, params).await?, MAX_REPLY_BYTES).await?) };
        timeout(limit, reply).await.map_err(TransferError::from)?
    }

    async fn post(&self, method: Method, mut params: Value) -> Result<Response, CallError> {
        let Route { url, revision, tenant, .. } = &self.route;
        if let (Revision::V10, Some(tenant)) = (revision, tenant) {
            params["tenant"] = tenant.as_str().into();
        }
        let mut body = json!({"jsonrpc": "2.0", "id": fresh_id(), "method": method.name(*revision)});
        body["params"] = params;
        let accepted =
            if method == Method::Stream { "text/event-stream, application/json" } else { "application/json" };
        let request = self.http.post(url.clone()).header(CONTENT_TYPE, "application/json").header(ACCEPT, accepted);
        let request = request.header(VERSION_HEADER, revision.as_str()).body(body.to_string());
        drop(body);
        self.exchange(request).await
    }

    /// Sends `request` with the key and the headers. Any status but success is an error.
    async fn exchange(&self, request: RequestBuilder) -> Result<Response, CallError> {
        let mut request = request.headers(self.headers.clone());
        if let Some(key) = &self.key {
            request = self.route.placement.attach(request, key);
        }
        let response = request.send().await.map_err(TransferError::from)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body = body_within(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        let message = match events::read::<Value>(&body) {
            // Some servers give the protocol's errors a status of their own.
            Err(CallError::Rpc(error)) if matches!(status.as_u16(), 400 | 500) => return Err(CallError::Rpc(error)),
            Err(CallError::Rpc(error)) => Some(error.message.into_owned()),
            _ => None,
        };
        Err(CallError::Status { status, message, retry_after: seconds.map(Duration::from_secs) })
    }
}

fn as_task(result: Event) -> Result<Task, CallError> {
    match result {
        Event::Task(task) => Ok(task),
        _ => Err(CallError::Malformed("the result is not a task".to_owned())),
    }
}

/// An id for a request or a message.
pub fn fresh_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
