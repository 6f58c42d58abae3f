//! The card: where it is read, how it is signed, and what its publisher learns.

mod content;
mod history;
mod history_size;
mod link;
mod public;
mod readers;
mod signing;

use reqwest::Method;
use serde_json::json;

use crate::harness::{Agent, Owner, Reply, TestApp};

const PRIVATE: &str = "private, no-cache, max-age=0";

async fn get_with(app: &TestApp, address: &str, headers: &[(&str, &str)]) -> Reply {
    let request = app.request(Method::GET, address);
    Reply::to(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))).await
}

fn beneath_endpoint(agent: &Agent) -> String {
    format!("{}/.well-known/agent-card.json", agent.door())
}

async fn set_public(owner: &Owner, agent: &Agent, public: bool) {
    assert_eq!(owner.put(&agent.at("card/public"), json!({"public": public})).await.ok()["public"], public);
}
