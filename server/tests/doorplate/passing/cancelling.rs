use serde_json::{Value, json};

use super::{
    Stage,
    puppet::{Play, status, text},
    state,
};
use crate::harness::eventually;

impl Stage {
    async fn waiting_task(&self) -> Value {
        self.hear([status("input-required", text("Agreed?"))]).await
    }

    async fn until_cancels(&self, count: usize) {
        eventually("the agent is told", async || self.puppet.calls("tasks/cancel").len() == count).await;
    }
}

#[tokio::test]
async fn the_agent_is_told_when_its_question_overtakes_the_cancellation() {
    let stage = Stage::new().await;
    let task = stage.waiting_task().await;
    stage.app.sql.run("UPDATE tasks SET state = 'working'").await;

    let cancel = stage.caller.result("CancelTask", json!({"id": task["id"]}));
    let canceled = stage.app.sql.overtake("UPDATE tasks SET state = 'input_required'", cancel).await;

    assert_eq!(state(&canceled), "CANCELED");
    stage.until_cancels(1).await;
}

#[tokio::test]
async fn an_agent_that_is_away_for_a_moment_is_told_again() {
    let stage = Stage::new().await;
    let task = stage.waiting_task().await;
    stage.puppet.will_on_cancel(Play::Http(503));

    stage.caller.result("CancelTask", json!({"id": task["id"]})).await;

    stage.until_cancels(2).await;
}

#[tokio::test]
async fn an_agent_is_told_although_another_engine_has_taken_its_place() {
    let stage = Stage::new().await;
    let task = stage.waiting_task().await;
    stage.owner.update_agent(&stage.agent, json!({"engine": {"kind": "lookup"}})).await;

    stage.caller.result("CancelTask", json!({"id": task["id"]})).await;

    stage.until_cancels(1).await;
}
