use serde_json::{Value, json};

use super::{
    Stage, api_path, contents,
    puppet::{Play, artifact, status, text},
    state,
};
use crate::harness::{Caller, answer_of, eventually, message, message_with, pieces_of};

fn whole_answer() -> Value {
    json!([{"artifactId": "a", "parts": text("Seven")}])
}

async fn ended(caller: &Caller, task: &Value) -> Value {
    eventually("the task ends", async || state(&caller.get(task).await) != "WORKING").await;
    caller.get(task).await
}

impl Stage {
    /// A task of which the agent has sent one piece.
    async fn begin_long_task(&self) -> Value {
        self.puppet.will(Play::Stall(vec![artifact("a", text("Sev"))]));
        let mut events = self.caller.stream(message("Hello")).await;
        let task = events.task().await;
        assert_eq!(events.piece().await, "Sev");
        task
    }

    fn assert_ran_once_to_its_end(&self, task: &Value) {
        assert_eq!((state(task), contents(task)), ("COMPLETED", json!([["a", text("Seven")]])));
        assert_eq!((self.puppet.calls("message/stream").len(), self.puppet.calls("tasks/cancel").len()), (1, 0));
    }
}

#[tokio::test]
async fn a_task_survives_a_cut_stream_and_failed_polls() {
    let stage = Stage::new().await;
    stage.puppet.set_task("completed", whole_answer());
    for play in [Play::Stream(vec![artifact("a", text("Sev"))]), Play::Http(502), Play::Http(429)] {
        stage.puppet.will(play);
    }
    stage.assert_ran_once_to_its_end(&stage.caller.ask("Hello").await);
}

#[tokio::test]
async fn a_task_survives_a_restart_and_can_be_followed_again() {
    let mut stage = Stage::new().await;
    let task = stage.begin_long_task().await;
    stage.app.restart().await;

    let mut events = stage.caller.events("SubscribeToTask", json!({"id": task["id"]})).await;
    assert_eq!(contents(&events.task().await), json!([["a", text("Sev")]]));
    stage.puppet.set_task("completed", whole_answer());
    assert_eq!(events.piece().await, "en");
    stage.assert_ran_once_to_its_end(&ended(&stage.caller, &task).await);
    assert_eq!(stage.app.sql.one::<(i64, i64)>("SELECT DISTINCT tasks, failures FROM usage").await, (1, 0));
}

#[tokio::test]
async fn the_same_message_joins_its_task_whole_however_long_that_has_run() {
    let (mut stage, params) = (Stage::new().await, message("Hello"));
    stage.puppet.will(Play::Stall(vec![artifact("a", text("Sev"))]));
    assert_eq!(stage.caller.stream(params.clone()).await.piece().await, "Sev");
    stage.app.restart().await;
    stage.app.sql.run("UPDATE tasks SET created_at = created_at - 900000, updated_at = updated_at - 900000").await;

    let mut events = stage.caller.stream(params).await;
    let task = events.task().await;
    stage.puppet.set_task("completed", whole_answer());
    assert_eq!(answer_of(&task) + &pieces_of(&events.rest().await), "Seven");
    stage.assert_ran_once_to_its_end(&ended(&stage.caller, &task).await);
}

#[tokio::test]
async fn a_reply_whose_connection_is_lost_is_followed_to_its_end() {
    let stage = Stage::new().await;
    let asking = stage.hear([status("input-required", text("Agreed?"))]).await;
    stage.puppet.will(Play::Stream(Vec::new()));
    stage.puppet.set_task("completed", whole_answer());

    let task = stage.caller.send(message_with("Yes", json!({"taskId": asking["id"]}))).await;
    assert_eq!((state(&task), contents(&task)), ("COMPLETED", json!([["a", text("Seven")]])));
}

#[tokio::test]
async fn an_adopted_task_is_cancelled_upstream_when_its_partner_is_paused() {
    let mut stage = Stage::new().await;
    let task = stage.begin_long_task().await;
    stage.app.restart().await;
    let partner = stage.owner.items("/partners").await.remove(0);
    stage.owner.patch(&format!("/partners/{}", partner["id"].as_str().unwrap()), json!({"paused": true})).await.ok();

    eventually("it is cancelled upstream", async || stage.puppet.calls("tasks/cancel").len() == 1).await;
    assert_eq!(stage.owner.get(&api_path(&task)).await.ok()["state"], "canceled");
}

#[tokio::test]
async fn a_task_that_is_given_up_is_cancelled_upstream() {
    let stage = Stage::new().await;
    assert_eq!(state(&stage.hear([status("auth-required", text("Sign in"))]).await), "FAILED");
    eventually("the first is cancelled", async || stage.puppet.calls("tasks/cancel").len() == 1).await;

    stage.set_option("longest_turn_seconds", 1.into()).await;
    let task = stage.begin_long_task().await;
    assert_eq!(state(&ended(&stage.caller, &task).await), "FAILED");
    eventually("the second is cancelled", async || stage.puppet.calls("tasks/cancel").len() == 2).await;
}

#[tokio::test]
async fn a_turn_fails_at_its_deadline_also_when_the_agent_never_answers_or_is_polled() {
    let stage = Stage::new().await;
    stage.set_option("longest_turn_seconds", 1.into()).await;
    for play in [Play::Stall(Vec::new()), Play::Stream(vec![artifact("a", text("Sev"))])] {
        stage.puppet.will(play);
        let task = ended(&stage.caller, &stage.caller.start(message("Hello")).await).await;
        let cause = stage.owner.get(&api_path(&task)).await.ok()["cause"].take();
        assert_eq!((state(&task), cause), ("FAILED", json!("The counterparty was still at work after 1 seconds.")));
    }
}

#[tokio::test]
async fn a_message_whose_fate_is_unknown_is_not_sent_again() {
    let mut stage = Stage::new().await;
    stage.puppet.will(Play::Stall(Vec::new()));
    let task = stage.caller.start(message("Hello")).await;
    eventually("the agent has it", async || stage.puppet.calls("message/stream").len() == 1).await;
    stage.app.restart().await;

    let task = ended(&stage.caller, &task).await;
    assert!(state(&task) == "FAILED" && task.to_string().contains("try again"), "{task}");
    assert_eq!(stage.puppet.calls("message/stream").len(), 1);
}
