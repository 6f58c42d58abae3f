//! The fixture's counterparties, at the address that is sealed in their rows.

use std::sync::Arc;

use axum::{
    Json, Router,
    http::{HeaderMap, Uri},
    response::IntoResponse,
    routing::post,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

use super::fixture::Fixture;
use crate::harness::eventually;

pub const ANSWER: &str = "The slot is booked.";

pub struct Upstream {
    /// Each message, with its request's headers.
    pub heard: Arc<Mutex<Vec<(HeaderMap, Value)>>>,
    server: JoinHandle<()>,
}

impl Upstream {
    /// Waits for the port, which another run of this test may hold.
    pub async fn start(fixture: &Fixture) -> Self {
        let address = format!("127.0.0.1:{}", fixture.facts["upstream"]["port"]);
        let mut listener = None;
        eventually(&format!("{address} is free"), async || {
            listener = TcpListener::bind(&address).await.ok();
            listener.is_some()
        })
        .await;

        let (documents, heard) = (fixture.facts["upstream"]["documents"].clone(), Arc::new(Mutex::new(Vec::new())));
        let calls = heard.clone();
        let document = async move |uri: Uri| Json(documents[uri.path()].clone());
        let answer = async move |headers: HeaderMap, Json(call): Json<Value>| {
            let reply = |task: Value| json!({"jsonrpc": "2.0", "id": call["id"], "result": task});
            if call["method"] == "tasks/get" {
                let task = json!({"kind": "task", "id": call["params"]["id"], "status": {"state": "input-required"}});
                return Json(reply(task)).into_response();
            }
            let message = &call["params"]["message"];
            calls.lock().push((headers, message.clone()));
            let event = reply(json!({
                "kind": "task", "id": message["taskId"], "contextId": message["contextId"],
                "status": {"state": "completed"},
                "artifacts": [{"artifactId": "booking", "parts": [{"kind": "text", "text": ANSWER}]}],
            }));
            ([("content-type", "text/event-stream")], format!("data: {event}\n\n")).into_response()
        };
        let routes = Router::new().route("/rpc", post(answer)).fallback(document);
        Self { heard, server: tokio::spawn(async { axum::serve(listener.unwrap(), routes).await.unwrap() }) }
    }

    pub async fn stop(self) {
        self.server.abort();
        assert!(self.server.await.unwrap_err().is_cancelled());
    }
}
