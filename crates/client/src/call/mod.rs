//! Calling an agent, in either revision.
//!
//! [`Client`] has the protocol's methods. [`Client::ask`] runs a whole turn on them, streamed or polled, and reports
//! it as [`CallEvent`]s.

mod answer;
pub mod credential;
mod error;
mod events;
mod http_json;
mod params;
mod proto_json;
mod room;
mod route;
mod running;
mod sending;
mod transcript;
mod working_text;

use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use a2a::{
    Event, Revision, Task,
    wire::{Method, limits::MAX_FILE_BYTES},
};
pub use answer::Answer;
use bytes::Bytes;
pub use error::CallError;
use futures::stream::BoxStream;
use http::HeaderMap;
use outbound::{Policy, TransferError};
pub use params::Outgoing;
use params::{Params, Sending};
use room::Counted;
pub use room::{MAX_REPLY_BYTES, Room};
pub use route::{KeyPlacement, Route, Transport};
pub use running::{Earlier, RunningCall};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use tokio::time::timeout;
pub use transcript::{CallEvent, FinalStatus, Seen};
use url::Url;

use self::credential::Credential;

/// How long an agent may work without a word. After that its task is polled.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a get, a cancel or the download of a file may take.
pub const LOOKUP_TIMEOUT: Duration = Duration::from_secs(60);

/// It follows no redirect, so its key goes to its routes' origins and nowhere else.
#[derive(Clone)]
pub struct Client {
    policy: Policy,
    route: Arc<Route>,
    /// The position among the route and its alternatives of the one to try first. Clones share it.
    current: Arc<AtomicUsize>,
    key: Option<Credential>,
    headers: HeaderMap,
    room: Counted,
}

impl Client {
    pub fn new(policy: &Policy, route: Route, key: Option<Credential>) -> Result<Self, CallError> {
        route.check(policy).map_err(TransferError::from)?;
        let (current, headers, room) = Default::default();
        Ok(Self { policy: policy.clone(), route: route.into(), current, key, headers, room })
    }

    /// A copy that tries the routes from the first again.
    pub fn for_new_call(&self) -> Self {
        Self { current: Arc::default(), ..self.clone() }
    }

    /// Sends `headers` with every request.
    pub fn with_headers(self, headers: HeaderMap) -> Self {
        Self { headers, ..self }
    }

    /// Reads its replies only as fast as `room` allows.
    pub fn with_room(self, room: Arc<dyn Room>) -> Self {
        Self { room: Counted(Some(room)), ..self }
    }

    /// A file's address, if it is relative or on one of the agent's own origins.
    pub fn own_address(&self, address: &str) -> Option<Url> {
        let url = self.current_route().url.join(address).ok()?;
        let mut own =
            self.route.with_alternatives().flat_map(|route| [&route.url].into_iter().chain(&route.stands_for));
        own.any(|own| own.origin() == url.origin()).then_some(url)
    }

    /// A task or a message. Unless `blocking`, the task may have only just begun.
    pub async fn send(&self, outgoing: &Outgoing, blocking: bool) -> Result<Event, CallError> {
        let sending = Sending::of(outgoing, blocking);
        self.call(Method::Send, |revision| sending.params(revision), SILENCE_TIMEOUT).await
    }

    pub async fn stream(&self, outgoing: &Outgoing) -> Result<BoxStream<'static, Result<Event, CallError>>, CallError> {
        let sending = Sending::of(outgoing, true);
        let opened = timeout(SILENCE_TIMEOUT, async {
            let (response, route) = self.post(Method::Stream, |revision| sending.params(revision)).await?;
            events::of(response, route.clone(), self.room.clone()).await
        });
        opened.await.map_err(TransferError::from)?
    }

    pub async fn get(&self, task_id: &str) -> Result<Task, CallError> {
        as_task(self.call(Method::Get, |_| json!({"id": task_id}).into(), LOOKUP_TIMEOUT).await?)
    }

    pub async fn cancel(&self, task_id: &str) -> Result<Task, CallError> {
        as_task(self.call(Method::Cancel, |_| json!({"id": task_id}).into(), LOOKUP_TIMEOUT).await?)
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
        for _ in (0..MOST_PAGES).take_while(|_| self.current_route().revision == Revision::V10) {
            let page: Page = self.call(Method::List, |_| params.clone().into(), LOOKUP_TIMEOUT).await?;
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
        let download = self.exchange(|http, route| {
            let mut url = route.url.clone();
            url.set_path(address.path());
            url.set_query(address.query());
            Some(http.get(url).timeout(LOOKUP_TIMEOUT))
        });
        Ok(self.room.body(download.await?.0, MAX_FILE_BYTES).await?.into())
    }

    async fn call<'a, T: DeserializeOwned>(
        &self,
        method: Method,
        params: impl Fn(Revision) -> Params<'a>,
        limit: Duration,
    ) -> Result<T, CallError> {
        let reply = async {
            let (response, route) = self.post(method, params).await?;
            events::read(route, response.status(), &self.room.body(response, MAX_REPLY_BYTES).await?)
        };
        timeout(limit, reply).await.map_err(TransferError::from)?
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
