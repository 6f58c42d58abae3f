//! A server on loopback that answers from a function and remembers what it was asked.

use std::sync::Arc;

use axum::{
    body::Bytes,
    http::{HeaderMap, Uri},
    response::Response,
};
use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

#[derive(Clone)]
pub struct Asked {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Asked {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

pub struct Mock {
    origin: Url,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Mock {
    pub async fn start(answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let (asked, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = asked.clone();
        let handler = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request =
                Asked { uri: uri.to_string(), headers, body: serde_json::from_slice(&body).unwrap_or_default() };
            log.lock().push(request.clone());
            answer(&request)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { origin, asked }
    }

    pub fn url(&self, path: &str) -> Url {
        self.origin.join(path).unwrap()
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.asked().into_iter().map(|asked| asked.uri).collect()
    }
}
