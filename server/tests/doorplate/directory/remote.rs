//! Somebody else's agent, on loopback. It speaks 0.3, and what it does depends on the message's first word.

use std::{convert::Infallible, sync::Arc};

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

pub const KEY: &str = "remote-credential";
pub const CARD_PATH: &str = "/cards/hidden-address";

#[derive(Clone)]
pub struct Remote {
    pub origin: String,
    state: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    card: Value,
    cache_control: &'static str,
    card_reads: usize,
    /// In place of [`KEY`].
    token: Option<String>,
    calls: Vec<(HeaderMap, Value)>,
}

impl Remote {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let card = json!({
            "name": "Depot", "description": "Answers questions on stock levels.", "version": "2.4.1",
            "protocolVersion": "0.3.0", "url": format!("{origin}/rpc"), "capabilities": {"streaming": true},
            "securitySchemes": {"gate": {"type": "http", "scheme": "Bearer"}}, "security": [{"gate": []}],
            "defaultInputModes": ["text/plain", "application/json"], "defaultOutputModes": ["text/plain"],
            "skills": [{"id": "stock", "name": "Stock", "tags": ["inventory"],
                "description": format!("Counts crates of bolts. See {origin}/docs for more.")}],
        });
        let remote =
            Self { origin, state: Arc::new(Mutex::new(Kept { card, cache_control: "no-cache", ..Kept::default() })) };
        let routes = Router::new()
            .route(CARD_PATH, get(serve_card))
            .route("/rpc", post(answer))
            .route("/report.pdf", get("%PDF"));
        tokio::spawn(axum::serve(listener, routes.with_state(remote.clone())).into_future());
        remote
    }

    pub fn link(&self) -> String {
        format!("{}{CARD_PATH}", self.origin)
    }

    /// A null card is a 404.
    pub fn edit_card(&self, edit: impl FnOnce(&mut Value)) {
        edit(&mut self.state.lock().card);
    }

    pub fn accept_only(&self, token: &str) {
        self.state.lock().token = Some(token.into());
    }

    pub fn allow_caching(&self) {
        self.state.lock().cache_control = "max-age=600";
    }

    pub fn card_reads(&self) -> usize {
        self.state.lock().card_reads
    }

    /// The parameters of each call of this method.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let state = self.state.lock();
        state
            .calls
            .iter()
            .filter(|(_, call)| call["method"] == method)
            .map(|(_, call)| call["params"].clone())
            .collect()
    }
}

async fn serve_card(State(remote): State<Remote>) -> Response {
    let mut state = remote.state.lock();
    state.card_reads += 1;
    let status = if state.card.is_null() { StatusCode::NOT_FOUND } else { StatusCode::OK };
    (status, [("cache-control", state.cache_control)], Json(state.card.clone())).into_response()
}

async fn answer(State(remote): State<Remote>, headers: HeaderMap, Json(call): Json<Value>) -> Response {
    let accepted = format!("Bearer {}", remote.state.lock().token.as_deref().unwrap_or(KEY));
    let is_known = headers.get("authorization").is_some_and(|value| *value == accepted);
    let number = {
        let mut state = remote.state.lock();
        state.calls.push((headers, call.clone()));
        state.calls.len()
    };
    if !is_known {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let reply = |result: Value| json!({"jsonrpc": "2.0", "id": call["id"], "result": result});
    if call["method"] != "message/stream" {
        let state = if call["method"] == "tasks/cancel" { "canceled" } else { "input-required" };
        return Json(reply(json!({"kind": "task", "id": call["params"]["id"], "status": {"state": state}})))
            .into_response();
    }

    let message = &call["params"]["message"];
    let given = |name: &str| message[name].as_str().map_or_else(|| format!("remote-{name}-{number}"), str::to_owned);
    let (task, context) = (given("taskId"), given("contextId"));
    let status = |state: &str, parts: Value| {
        json!({"kind": "status-update", "taskId": task, "contextId": context,
            "status": {"state": state, "message": {"role": "agent", "messageId": "remote-message", "parts": parts}}})
    };
    let chunk = |part: Value| {
        json!({"kind": "artifact-update", "taskId": task, "contextId": context, "append": true,
            "artifact": {"artifactId": "stock", "parts": [part]}})
    };
    let tool =
        |kind: &str| json!({"data": {"name": "count", "response": "remote-ledger"}, "metadata": {"adk_type": kind}});
    let done = status("completed", json!([]));

    let word = message["parts"][0]["text"].as_str().and_then(|text| text.split(' ').next());
    let mut events = vec![json!({"kind": "task", "id": task, "contextId": context, "status": {"state": "submitted"}})];
    events.extend(match word {
        None => vec![chunk(json!({"data": {"echo": message["parts"][0]["data"]}})), done],
        Some("ask") => vec![status("input-required", json!([{"text": "Which site?"}]))],
        Some("fail") => vec![status("failed", json!([{"text": format!("Crashed at {}.", remote.origin)}]))],
        Some("hang") => vec![chunk(json!({"text": "Sev"}))],
        Some("file") => vec![chunk(json!({"file": {"uri": format!("{}/report.pdf", remote.origin)}})), done],
        Some("escape") => vec![chunk(json!({"text": "\u{1b}[2JSeven\u{9b}\ncrates"})), done],
        Some(_) => vec![
            status("working", json!([{"text": "Counting."}, tool("function_call"), tool("function_response")])),
            chunk(json!({"text": "Seven"})),
            chunk(json!({"text": " crates"})),
            done,
        ],
    });
    let frames =
        Vec::from_iter(events.into_iter().map(|event| Ok::<_, Infallible>(format!("data: {}\n\n", reply(event)))));
    let frames = stream::iter(frames).chain(stream::pending().take(usize::from(word == Some("hang"))));
    ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response()
}
