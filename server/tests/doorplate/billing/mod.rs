//! What a team needs to bill a partner: its reference, a cap on its tasks, their price, and usage by month.

mod periods;
mod reference;
mod task_cap;
mod task_price;
mod upgrade;

use serde_json::{Value, json};

use crate::{
    directory::remote::{KEY, Remote},
    door::Depot,
    harness::message_with,
};

/// A depot that answers by way of somebody else's agent.
async fn fronting() -> (Depot, Remote) {
    let (depot, remote) = (Depot::open().await, Remote::start().await);
    let counterparty = depot.owner.post("/counterparties", json!({"url": remote.link(), "key": KEY})).await.ok();
    let engine = json!({"kind": "upstream", "counterparty": counterparty["id"]});
    depot.owner.update_agent(&depot.agent, json!({"engine": engine})).await;
    (depot, remote)
}

fn reply_to(task: &Value, text: &str) -> Value {
    message_with(text, json!({"taskId": task["id"]}))
}

async fn this_month(depot: &Depot) -> Value {
    depot.owner.get(&format!("{}/usage", depot.partner.path())).await.ok()
}
