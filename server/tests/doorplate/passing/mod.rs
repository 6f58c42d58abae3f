//! What passes the door between a partner and the team's own agent.

mod artifacts;
mod caller;
mod cancelling;
mod endings;
mod files;
mod long_tasks;
mod mcp;
pub mod puppet;
mod replies;
mod visitors;

use serde_json::{Value, json};

use self::puppet::{Play, Puppet};
use crate::{
    directory::{add, front},
    harness::{Agent, Caller, Owner, TestApp},
};

struct Stage {
    app: TestApp,
    owner: Owner,
    puppet: Puppet,
    counterparty: Value,
    agent: Agent,
    caller: Caller,
}

impl Stage {
    async fn new() -> Self {
        let ((app, owner), puppet) =
            (TestApp::with_owner_and_flags(&["--grace-seconds=0"]).await, Puppet::start().await);
        let counterparty = add(&owner, &puppet.origin, puppet::KEY).await;
        let (agent, caller) = front(&app, &owner, &counterparty).await;
        Self { app, owner, puppet, counterparty, agent, caller }
    }

    async fn set_option(&self, name: &str, value: Value) {
        let engine = json!({"kind": "upstream", "counterparty": self.counterparty["id"], name: value});
        self.owner.update_agent(&self.agent, json!({"engine": engine})).await;
    }

    /// The task that a partner gets when the agent streams `events`.
    async fn hear(&self, events: impl Into<Vec<Value>>) -> Value {
        self.puppet.will(Play::Stream(events.into()));
        self.caller.ask("Hello").await
    }
}

/// Each artifact's id, with its parts.
fn contents(task: &Value) -> Value {
    let artifacts = task["artifacts"].as_array().into_iter().flatten();
    artifacts.map(|artifact| json!([artifact["artifactId"], artifact["parts"]])).collect()
}

fn state(task: &Value) -> &str {
    task["status"]["state"].as_str().unwrap().trim_start_matches("TASK_STATE_")
}

/// The parts of the status message.
fn told(task: &Value) -> &Value {
    &task["status"]["message"]["parts"]
}

fn api_path(task: &Value) -> String {
    format!("/tasks/{}", task["id"].as_str().unwrap())
}
