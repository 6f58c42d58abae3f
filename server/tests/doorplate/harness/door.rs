//! A partner at an agent's door. It speaks 1.0 unless a test passes a 0.3 method.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::{Agent, Client, Partner, Reply, TestApp};

#[derive(Clone)]
pub struct Caller {
    client: Client,
    door: String,
    key: String,
}

/// The parameters of a send, with a fresh message id.
pub fn message(text: &str) -> Value {
    json!({"message": {"messageId": uuid::Uuid::now_v7(), "role": "ROLE_USER", "parts": [{"text": text}]}})
}

/// [`message`], with `members` merged into the message.
pub fn message_with(text: &str, members: Value) -> Value {
    let mut params = message(text);
    params["message"].as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    params
}

/// The text of a task's artifacts.
pub fn answer_of(task: &Value) -> String {
    let parts = task["artifacts"].as_array().into_iter().flatten().flat_map(|a| a["parts"].as_array().unwrap());
    parts.filter_map(|part| part["text"].as_str()).collect()
}

impl TestApp {
    pub fn caller(&self, agent: &Agent, partner: &Partner) -> Caller {
        Caller { client: Client::clone(self), door: agent.door(), key: partner.key.clone() }
    }
}

impl Caller {
    pub fn on(&self, replica: &TestApp) -> Self {
        Self { client: Client::clone(replica), ..self.clone() }
    }

    /// A GET with the key.
    pub async fn fetch(&self, address: &str) -> Reply {
        Reply::to(self.client.request(Method::GET, address).header("X-Embed-Key", &self.key)).await
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// A POST with the key and no body yet.
    pub fn post(&self) -> RequestBuilder {
        self.client.request(Method::POST, &self.door).header("X-Embed-Key", &self.key)
    }

    pub fn request(&self, method: &str, params: Value) -> RequestBuilder {
        self.post().json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    pub async fn call(&self, method: &str, params: Value) -> Reply {
        Reply::to(self.request(method, params)).await
    }

    /// The result of a call that must succeed.
    pub async fn result(&self, method: &str, params: Value) -> Value {
        let mut reply = self.call(method, params).await.ok();
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The code of a call that must be refused.
    pub async fn error_code(&self, method: &str, params: Value) -> i64 {
        let reply = self.call(method, params).await.json();
        reply["error"]["code"].as_i64().unwrap_or_else(|| panic!("{method} was not refused: {reply}"))
    }

    /// Sends and waits for the task.
    pub async fn send(&self, params: Value) -> Value {
        self.result("SendMessage", params).await["task"].take()
    }

    pub async fn ask(&self, text: &str) -> Value {
        self.send(message(text)).await
    }

    /// Sends without waiting for the answer.
    pub async fn start(&self, mut params: Value) -> Value {
        params["configuration"] = json!({"returnImmediately": true});
        self.send(params).await
    }

    pub async fn get(&self, task: &Value) -> Value {
        self.result("GetTask", json!({"id": task["id"]})).await
    }

    pub async fn stream(&self, params: Value) -> Events {
        self.events("SendStreamingMessage", params).await
    }

    pub async fn events(&self, method: &str, params: Value) -> Events {
        let response = self.request(method, params).send().await.unwrap();
        if response.headers()["content-type"] != "text/event-stream" {
            panic!("{method} gave no stream: {}", response.text().await.unwrap());
        }
        Events { response, unread: Vec::new(), comments: 0 }
    }
}

pub struct Events {
    response: Response,
    unread: Vec<u8>,
    /// Keep-alives so far.
    pub comments: usize,
}

impl Events {
    /// The next frame: an event's `result`, its whole envelope if it is an error, or null for a comment.
    pub async fn frame(&mut self) -> Option<Value> {
        loop {
            if let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") {
                let frame: Vec<u8> = self.unread.drain(..end + 2).collect();
                let Some(data) = frame.strip_prefix(b"data: ") else {
                    assert!(frame.starts_with(b":"));
                    self.comments += 1;
                    return Some(Value::Null);
                };
                let mut event: Value = serde_json::from_slice(data).unwrap();
                assert_eq!(event["id"], 1);
                return Some(event.get_mut("result").map(Value::take).unwrap_or(event));
            }
            let chunk = tokio::time::timeout(std::time::Duration::from_secs(40), self.response.chunk()).await;
            self.unread.extend(chunk.expect("the stream went silent").unwrap()?);
        }
    }

    pub async fn next(&mut self) -> Option<Value> {
        loop {
            match self.frame().await? {
                Value::Null => assert!(self.comments < 20, "the stream has only comments"),
                event => return Some(event),
            }
        }
    }

    /// The task that the stream opens with.
    pub async fn task(&mut self) -> Value {
        self.next().await.unwrap()["task"].take()
    }

    /// Skips to the next piece of the answer.
    pub async fn piece(&mut self) -> String {
        loop {
            let event = self.next().await.expect("a further piece");
            if let Some(text) = event["artifactUpdate"]["artifact"]["parts"][0]["text"].as_str() {
                return text.into();
            }
        }
    }

    pub async fn rest(mut self) -> Vec<Value> {
        let mut events = Vec::new();
        while let Some(event) = self.next().await {
            events.push(event);
        }
        events
    }
}

/// The pieces among 1.0 events, joined.
pub fn pieces_of(events: &[Value]) -> String {
    events.iter().filter_map(|event| event["artifactUpdate"]["artifact"]["parts"][0]["text"].as_str()).collect()
}

/// The data parts of the working statuses among 1.0 events.
pub fn remarks_of(events: &[Value]) -> Vec<Value> {
    events.iter().filter_map(|event| event.pointer("/statusUpdate/status/message/parts/0/data")).cloned().collect()
}

/// The state in the last of some 1.0 events.
pub fn final_state(events: &[Value]) -> &str {
    events.last().and_then(|event| event["statusUpdate"]["status"]["state"].as_str()).unwrap_or("no final status")
}
