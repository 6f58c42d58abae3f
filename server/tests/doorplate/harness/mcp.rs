//! A partner's MCP client, written out so that tests see the wire.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Agent, Client, Partner, Reply, TestApp};

/// The revision without a handshake.
const LATEST: &str = "2026-07-28";

#[derive(Clone)]
pub struct McpClient {
    client: Client,
    pub address: String,
    key: String,
    revision: &'static str,
}

impl TestApp {
    pub fn mcp_client(&self, agent: &Agent, partner: &Partner) -> McpClient {
        let (address, key) = (format!("/mcp/agents/{}", agent.id), partner.key.clone());
        McpClient { client: Client::clone(self), address, key, revision: LATEST }
    }
}

impl McpClient {
    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    pub fn speaking(&self, revision: &'static str) -> Self {
        Self { revision, ..self.clone() }
    }

    /// A POST with the key and no body yet.
    pub fn post(&self) -> RequestBuilder {
        let request = self.client.request(Method::POST, &self.address).bearer_auth(&self.key);
        request.header("accept", "application/json, text/event-stream").header("mcp-protocol-version", self.revision)
    }

    pub fn request(&self, method: &str, mut params: Value) -> RequestBuilder {
        let mut request = self.post();
        if self.revision == LATEST {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = LATEST.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            request = request.header("mcp-method", method);
            request =
                params["name"].as_str().into_iter().fold(request, |request, name| request.header("mcp-name", name));
        }
        request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    /// A call of `ask` that asks for progress.
    pub fn asking(&self, message: &str) -> RequestBuilder {
        let params = json!({"name": "ask", "arguments": {"message": message}, "_meta": {"progressToken": "p"}});
        self.request("tools/call", params)
    }

    pub async fn result(&self, method: &str, params: Value) -> Value {
        mcp_result(&Reply::to(self.request(method, params)).await)
    }

    pub async fn ask(&self, arguments: Value) -> Value {
        self.result("tools/call", json!({"name": "ask", "arguments": arguments})).await
    }
}

/// The messages of a reply, whether it is JSON or a stream of events.
pub fn mcp_messages(text: &str) -> Vec<Value> {
    let events = text.lines().filter_map(|line| line.strip_prefix("data:"));
    events.chain(text.starts_with('{').then_some(text)).map(|json| serde_json::from_str(json).unwrap()).collect()
}

/// The result of a request that must have one.
#[track_caller]
pub fn mcp_result(reply: &Reply) -> Value {
    let result = mcp_messages(reply.text()).pop().map(|mut last| last["result"].take()).unwrap_or_default();
    assert!(reply.status == 200 && result.is_object(), "{reply:?}");
    result
}
