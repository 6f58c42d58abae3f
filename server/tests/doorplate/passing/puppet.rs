//! An agent of 0.3 that does what a test has told it to.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub const KEY: &str = "puppet-credential";
pub const EXTENSION: &str = "https://extensions.example/carbon/v1";
/// What it serves at `/files/report.pdf`, to its key alone.
pub const REPORT: &str = "%PDF-1.7 report";

/// The reply to one send or one get.
pub enum Play {
    Stream(Vec<Value>),
    /// Streams the events, and then stays silent.
    Stall(Vec<Value>),
    Error(i32, &'static str),
    Http(u16),
}

#[derive(Clone)]
pub struct Puppet {
    pub origin: String,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    plays: VecDeque<Play>,
    cancel_plays: VecDeque<Play>,
    task: Value,
    calls: Vec<(HeaderMap, Value)>,
}

pub fn text(text: &str) -> Value {
    json!([{"text": text}])
}

pub fn artifact(id: &str, parts: Value) -> Value {
    json!({"kind": "artifact-update", "taskId": "up-task", "contextId": "up-context", "artifact": {"artifactId": id, "parts": parts}})
}

pub fn appended(id: &str, parts: Value) -> Value {
    let mut update = artifact(id, parts);
    update["append"] = true.into();
    update
}

pub fn status(state: &str, parts: Value) -> Value {
    let message = json!({"role": "agent", "messageId": "up-message", "parts": parts});
    json!({"kind": "status-update", "taskId": "up-task", "contextId": "up-context", "status": {"state": state, "message": message}})
}

pub fn done() -> Value {
    status("completed", json!([]))
}

impl Puppet {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let puppet = Self { origin: format!("http://{}", listener.local_addr().unwrap()), kept: Arc::default() };
        let modes = ["text/plain", "application/json", "application/pdf"];
        let card = Json(json!({
            "name": "Billing", "description": "Checks invoices.", "version": "1.0.0", "protocolVersion": "0.3.0",
            "url": format!("{}/rpc", puppet.origin), "capabilities": {"streaming": true, "extensions": [{"uri": EXTENSION}]},
            "defaultInputModes": modes, "defaultOutputModes": modes,
            "skills": [{"id": "invoices", "name": "Invoices", "description": "Checks them.", "tags": ["billing"]}],
        }));
        let report = async |headers: HeaderMap| {
            let has_key = headers.get("authorization").is_some_and(|given| *given == format!("Bearer {KEY}"));
            if has_key { Ok(REPORT) } else { Err(StatusCode::UNAUTHORIZED) }
        };
        let reads = Arc::new(AtomicUsize::new(0));
        let count = async move || match reads.fetch_add(1, Relaxed) + 1 {
            2 => Err(StatusCode::BAD_GATEWAY),
            read => Ok(read.to_string()),
        };
        let routes = Router::new()
            .route("/files/count", get(count))
            .route("/.well-known/agent-card.json", get(card))
            .route("/rpc", post(answer));
        let routes = routes.route("/files/report.pdf", get(report)).layer(axum::extract::DefaultBodyLimit::disable());
        puppet.set_task("working", json!([]));
        tokio::spawn(axum::serve(listener, routes.with_state(puppet.clone())).into_future());
        puppet
    }

    pub fn will(&self, play: Play) {
        self.kept.lock().plays.push_back(play);
    }

    pub fn will_on_cancel(&self, play: Play) {
        self.kept.lock().cancel_plays.push_back(play);
    }

    /// What a get returns once no play is left.
    pub fn set_task(&self, state: &str, artifacts: Value) {
        self.kept.lock().task = json!({"kind": "task", "id": "up-task", "contextId": "up-context", "status": {"state": state}, "artifacts": artifacts});
    }

    /// The headers and the parameters of each call of this method.
    pub fn calls(&self, method: &str) -> Vec<(HeaderMap, Value)> {
        let calls = &self.kept.lock().calls;
        calls
            .iter()
            .filter(|(_, call)| call["method"] == method)
            .map(|(headers, call)| (headers.clone(), call["params"].clone()))
            .collect()
    }

    pub fn last_message(&self) -> Value {
        self.calls("message/stream").pop().unwrap().1["message"].take()
    }
}

async fn answer(State(puppet): State<Puppet>, headers: HeaderMap, Json(call): Json<Value>) -> Response {
    let mut kept = puppet.kept.lock();
    let reply = |member: &str, value: Value| json!({"jsonrpc": "2.0", "id": call["id"], member: value});
    kept.calls.push((headers, call.clone()));
    let play = if call["method"] == "tasks/cancel" { kept.cancel_plays.pop_front() } else { kept.plays.pop_front() };
    let stalls = matches!(play, Some(Play::Stall(_)));
    match play {
        None => Json(reply("result", kept.task.clone())).into_response(),
        Some(Play::Error(code, message)) => {
            Json(reply("error", json!({"code": code, "message": message}))).into_response()
        }
        Some(Play::Http(status)) => (StatusCode::from_u16(status).unwrap(), [("retry-after", "1")]).into_response(),
        Some(Play::Stream(events) | Play::Stall(events)) => {
            let frames =
                events.into_iter().map(|event| Ok::<_, Infallible>(format!("data: {}\n\n", reply("result", event))));
            let frames = stream::iter(Vec::from_iter(frames)).chain(stream::pending().take(stalls.into()));
            ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response()
        }
    }
}
