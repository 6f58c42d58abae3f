//! Somebody's server that takes push notifications and alerts.

use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use parking_lot::Mutex;
use serde_json::Value;

use super::eventually;

#[derive(Clone)]
pub struct Receiver {
    pub origin: String,
    kept: Arc<Mutex<Kept>>,
}

struct Kept {
    /// None never answers.
    status: Option<StatusCode>,
    posts: Vec<Post>,
}

#[derive(Clone, Debug)]
pub struct Post {
    pub path: String,
    pub headers: HeaderMap,
    pub json: Value,
    was_taken: bool,
}

impl Post {
    /// Empty if there is no such header.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The same at each attempt.
    pub fn id(&self) -> String {
        [self.header("doorplate-delivery"), self.header("webhook-id")].concat()
    }
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let kept = Arc::new(Mutex::new(Kept { status: Some(StatusCode::OK), posts: Vec::new() }));
        let receiver = Self { origin: format!("http://{}", listener.local_addr().unwrap()), kept };
        tokio::spawn(axum::serve(listener, Router::new().fallback(receive).with_state(receiver.clone())).into_future());
        receiver
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn answer_with(&self, status: u16) {
        self.kept.lock().status = Some(StatusCode::from_u16(status).unwrap());
    }

    pub fn stall(&self) {
        self.kept.lock().status = None;
    }

    /// Every request so far.
    pub fn posts(&self) -> Vec<Post> {
        self.kept.lock().posts.clone()
    }

    /// Waits until it has answered so many deliveries with a success, and returns those in order, each once.
    pub async fn taken(&self, count: usize) -> Vec<Post> {
        let taken = || {
            let mut seen = std::collections::HashSet::new();
            Vec::from_iter(self.posts().into_iter().filter(|post| post.was_taken && seen.insert(post.id())))
        };
        eventually(&format!("the receiver has taken {count}"), async || taken().len() >= count).await;
        taken()
    }
}

async fn receive(State(receiver): State<Receiver>, uri: Uri, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    let status = {
        let kept = &mut *receiver.kept.lock();
        let (json, was_taken) = (serde_json::from_slice(&body).unwrap(), kept.status.is_some_and(|it| it.is_success()));
        kept.posts.push(Post { path: uri.to_string(), headers, json, was_taken });
        kept.status
    };
    let Some(status) = status else { return std::future::pending().await };
    (status, [("location", "/elsewhere")])
}
