//! Counterparties, the upstream engine, and the commands that read other people's cards.

mod approvals;
pub mod cli;
mod client_credentials;
mod counterparties;
mod editing;
mod followed_card;
mod fronting;
mod reaching;
pub mod remote;
mod two_doorplates;

use serde_json::{Value, json};

use crate::harness::{Agent, Caller, Owner, TestApp};

fn path_of(counterparty: &Value) -> String {
    format!("/counterparties/{}", counterparty["id"].as_str().unwrap())
}

pub async fn add(owner: &Owner, url: &str, key: &str) -> Value {
    owner.post("/counterparties", json!({"url": url, "key": key})).await.ok()
}

/// Has the card read again, and returns the counterparty.
async fn check(owner: &Owner, counterparty: &Value) -> Value {
    owner.post(&format!("{}/check", path_of(counterparty)), json!({})).await.ok()
}

/// Approves what `shown` says is waiting.
async fn approve(owner: &Owner, shown: &Value) -> Value {
    owner.post(&format!("{}/approve", path_of(shown)), json!({"token": shown["approval"]["token"]})).await.ok()
}

/// A published agent that answers by way of the counterparty, and a partner at its door.
pub async fn front(app: &TestApp, owner: &Owner, counterparty: &Value) -> (Agent, Caller) {
    let agent = owner.create_agent("Front").await;
    owner.update_agent(&agent, json!({"engine": {"kind": "upstream", "counterparty": counterparty["id"]}})).await;
    owner.publish(&agent).await;
    let caller = app.caller(&agent, &owner.create_partner("Alder", &[&agent]).await);
    (agent, caller)
}
