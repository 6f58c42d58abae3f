//! A visitor at an agent's website, making the calls that the chat makes.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Agent, Client, Reply, TestApp};

pub const SITE: &str = "https://shop.example";

#[derive(Clone)]
pub struct Visitor {
    client: Client,
    turns: String,
    pub secret: String,
    /// It counts only on a server that trusts loopback as a proxy.
    address: String,
}

impl TestApp {
    /// A new visitor, with a thread of their own.
    pub fn visitor(&self, agent: &Agent) -> Visitor {
        let (turns, secret) = (format!("{}/turns", agent.website()), uuid::Uuid::now_v7().to_string());
        Visitor { client: Client::clone(self), turns, secret, address: "192.0.2.1".into() }
    }
}

impl Visitor {
    pub fn on(&self, replica: &TestApp) -> Self {
        Self { client: Client::clone(replica), ..self.clone() }
    }

    pub fn at(&self, address: &str) -> Self {
        Self { address: address.into(), ..self.clone() }
    }

    /// `rest` follows the address of the thread's turns.
    pub fn request(&self, method: Method, rest: &str) -> RequestBuilder {
        let request = self.client.request(method, &format!("{}{rest}", self.turns));
        request.bearer_auth(&self.secret).header("x-forwarded-for", &self.address)
    }

    pub fn sending(&self, text: &str) -> RequestBuilder {
        self.request(Method::POST, "").json(&json!({"text": text}))
    }

    pub async fn send(&self, text: &str) -> Reply {
        Reply::to(self.sending(text)).await
    }

    /// The turn as the stream's last event has it.
    pub async fn ask(&self, text: &str) -> Value {
        Self::last_turn(&self.send(text).await)
    }

    #[track_caller]
    pub fn last_turn(stream: &Reply) -> Value {
        let last = stream.text().lines().rev().find_map(|line| line.strip_prefix("data: "));
        let mut event: Value = serde_json::from_str(last.unwrap_or_else(|| panic!("no event: {stream:?}"))).unwrap();
        assert!(event["error"].is_null(), "{event}");
        event["turn"].take()
    }

    pub async fn turns(&self) -> Vec<Value> {
        Reply::to(self.request(Method::GET, "")).await.ok()["turns"].as_array().unwrap().clone()
    }
}
