use serde_json::{Value, json};

use super::{
    Stage, api_path,
    puppet::{Play, done, status, text},
    state, told,
};
use crate::{directory::cli::doorplate, harness::message_with};

fn confirmation() -> Value {
    let call = json!({"id": "adk-3", "name": "adk_request_confirmation", "args": {"hint": "Refund order 12?"}});
    json!([{"data": call, "metadata": {"adk_type": "function_call", "adk_is_long_running": true}}])
}

fn result(id: &str) -> Value {
    let result = json!({"id": id, "name": "adk_request_confirmation", "response": {"confirmed": true}});
    json!({"kind": "data", "data": result, "metadata": {"adk_type": "function_response"}})
}

#[tokio::test]
async fn rejected_stays_rejected_with_its_reason() {
    let stage = Stage::new().await;
    let task = stage.hear([status("rejected", text("We do not ship dangerous goods"))]).await;

    assert_eq!((state(&task), told(&task)), ("REJECTED", &text("We do not ship dangerous goods")));
    assert_eq!(stage.caller.result("ListTasks", json!({"status": "TASK_STATE_REJECTED"})).await["totalSize"], 1);
    assert_eq!(stage.owner.get(&api_path(&task)).await.ok()["state"], "rejected");
    assert!(stage.puppet.calls("tasks/cancel").is_empty());
}

#[tokio::test]
async fn a_failure_advises_a_retry_only_when_one_may_help() {
    let stage = Stage::new().await;
    let crash = || Play::Stream(vec![status("failed", text("Crashed in ledger.py"))]);
    let (plain, advice) = ("The agent failed to answer this message.", " Please try again later.");
    for (play, right) in
        [(Play::Http(503), advice), (Play::Http(429), advice), (Play::Error(-32602, "Bad"), ""), (crash(), "")]
    {
        stage.puppet.will(play);
        let task = stage.caller.ask("Hello").await;
        assert_eq!((state(&task), told(&task)), ("FAILED", &text(&format!("{plain}{right}"))));
    }

    stage.set_option("pass_failures", true.into()).await;
    stage.puppet.will(crash());
    assert_eq!(*told(&stage.caller.ask("Hello").await), text("Crashed in ledger.py"));
}

#[tokio::test]
async fn a_call_to_the_caller_comes_down_and_only_its_result_goes_up_as_one() {
    let stage = Stage::new().await;
    let asking = stage.hear([status("input-required", confirmation())]).await;
    assert_eq!((state(&asking), told(&asking)), ("INPUT_REQUIRED", &confirmation()));
    let mut disguised = result("adk-3");
    disguised["metadata"] = json!({"own_type": "function_response", "adk_type": "code_execution_result"});

    stage.puppet.will(Play::Stream(vec![done()]));
    stage.caller.send(message_with("", json!({"taskId": asking["id"], "parts": [disguised, result("adk-1")]}))).await;
    let parts = stage.puppet.last_message()["parts"].take();
    assert_eq!((&parts[0], &parts[1]["metadata"]), (&result("adk-3"), &Value::Null));

    stage.puppet.will(Play::Stream(vec![done()]));
    stage.caller.send(message_with("", json!({"contextId": asking["contextId"], "parts": [result("adk-3")]}))).await;
    assert_eq!(stage.puppet.last_message()["parts"][0]["metadata"], Value::Null);
}

#[tokio::test]
async fn a_task_that_goes_on_after_its_question_is_found_by_the_new_words_too() {
    let stage = Stage::new().await;
    let found = async |words: &str| stage.owner.items(&format!("/tasks?search={words}")).await.len();
    let asking = stage.hear([status("input-required", text("North or south?"))]).await;
    assert_eq!((found("hello+south").await, found("uphill").await), (1, 0));

    stage.puppet.will(Play::Stream(vec![status("completed", text("Platform nine."))]));
    stage.caller.send(message_with("Uphill", json!({"taskId": asking["id"]}))).await;

    assert_eq!(found("hello+south+uphill+platform").await, 1);
}

#[tokio::test]
async fn the_command_line_shows_such_a_call_and_answers_it() {
    let stage = Stage::new().await;
    let (link, key) =
        (stage.owner.issue_link(&stage.agent).await, stage.owner.create_partner("Birch", &[&stage.agent]).await.key);
    stage.puppet.will(Play::Stream(vec![status("input-required", confirmation())]));
    let asked = doorplate(&["call", &link, "Refund", "--key", &key], "").await;
    assert!(asked.out.contains("Refund order 12?"), "{asked:?}");

    stage.puppet.will(Play::Stream(vec![status("completed", text("Refunded"))]));
    let task = asked.err.split('"').nth(1).unwrap();
    let answered =
        doorplate(&["call", &link, "--data", r#"{"confirmed": true}"#, "--task", task, "--key", &key], "").await;
    assert_eq!(
        (answered.out.as_str(), &stage.puppet.last_message()["parts"]),
        ("Refunded\n", &json!([result("adk-3")]))
    );
}

#[tokio::test]
async fn a_thread_goes_on_in_a_new_context_when_the_old_one_has_expired() {
    let stage = Stage::new().await;
    let first = stage.hear([status("completed", text("One"))]).await;
    stage.puppet.will(Play::Error(-32602, "Unknown context"));
    stage.puppet.will(Play::Stream(vec![status("completed", text("Two"))]));

    let second = stage.caller.send(message_with("More", json!({"contextId": first["contextId"]}))).await;
    assert_eq!(state(&second), "COMPLETED");
    let contexts =
        stage.puppet.calls("message/stream").into_iter().map(|(_, mut params)| params["message"]["contextId"].take());
    assert_eq!(Value::from_iter(contexts), json!([null, "up-context", null]));

    stage.puppet.will(Play::Error(-32603, "context deadline exceeded"));
    let third = stage.caller.send(message_with("More", json!({"contextId": first["contextId"]}))).await;
    assert_eq!((state(&third), stage.puppet.calls("message/stream").len()), ("FAILED", 4));
}

#[tokio::test]
async fn an_id_that_is_far_too_long_fails_the_task_and_is_not_stored() {
    let stage = Stage::new().await;
    let mut ending = super::puppet::done();
    ending["taskId"] = "x".repeat(100_000).into();

    assert_eq!(state(&stage.hear([ending]).await), "FAILED");
    assert!(stage.app.sql.text_of("tasks").await.len() < 10_000);
}
