//! Push notifications and alerts.

mod alerts;
mod configs;
mod notifications;
mod permission;
mod retries;

use serde_json::{Value, json};

use crate::{
    directory,
    door::Depot,
    harness::{Post, Receiver, TestApp, eventually, message},
    passing::puppet::{self, Puppet},
};

const CREATE: &str = "CreateTaskPushNotificationConfig";

impl Depot {
    /// With the switch on, and a receiver at Alder's one push origin.
    async fn pushing() -> (Self, Receiver) {
        let app = TestApp::without_accounts(&["--grace-seconds=0"]).await;
        let (depot, receiver) = (Self::on(app).await, Receiver::start().await);
        depot.switch_push(true).await;
        depot.owner.update_partner(&depot.partner, json!({"push_origins": [receiver.origin]})).await;
        (depot, receiver)
    }

    async fn switch_push(&self, on: bool) {
        self.owner.put(&self.agent.at("channels/a2a/options"), json!({"push": on})).await.ok();
    }

    /// Puts an upstream agent behind the door.
    async fn puppet(&self) -> Puppet {
        let puppet = Puppet::start().await;
        let counterparty = directory::add(&self.owner, &puppet.origin, puppet::KEY).await;
        let engine = json!({"kind": "upstream", "counterparty": counterparty["id"]});
        self.owner.update_agent(&self.agent, json!({"engine": engine})).await;
        puppet
    }

    /// A lookup whose answer is to be pushed to `receiver`.
    async fn ask_for_push(&self, receiver: &Receiver) -> Value {
        self.alder.send(with_push(message("bolts?"), &receiver.origin)).await
    }

    /// Newest first.
    async fn deliveries(&self, task: &Value) -> Vec<Value> {
        self.owner.items(&format!("/tasks/{}/deliveries", task["id"].as_str().unwrap())).await
    }

    /// The task's latest delivery, once it is in `state`.
    async fn delivery_in(&self, state: &str, task: &Value) -> Value {
        eventually(&format!("it is {state}"), async || self.deliveries(task).await[0]["state"] == state).await;
        self.deliveries(task).await.remove(0)
    }

    /// The first attempt at the task's latest delivery, once it has ended.
    async fn first_attempt(&self, task: &Value) -> Value {
        let attempt = async || self.deliveries(task).await[0]["attempts"][0].clone();
        eventually("an attempt has ended", async || attempt().await["millis"].is_number()).await;
        attempt().await
    }
}

/// The parameters of a send, with a push config for `url`.
fn with_push(mut params: Value, url: &str) -> Value {
    params["configuration"]["taskPushNotificationConfig"] = json!({"url": url});
    params
}

/// The states in notifications of 1.0.
fn states(posts: &[Post]) -> Vec<&str> {
    let states = posts.iter().map(|post| post.json["task"]["status"]["state"].as_str().unwrap());
    states.map(|state| state.trim_start_matches("TASK_STATE_")).collect()
}
