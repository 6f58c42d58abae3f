//! New turns on old data, one for each engine.

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    fixture::Fixture,
    upstream::{ANSWER, Upstream},
};
use crate::harness::{Provider, Reply, Script, TestApp, answer_of, message, message_with};

/// Sends at the door, and with the key, that `facts` names. The task must complete.
async fn send(app: &TestApp, facts: &Value, params: Value) -> Value {
    let request = app.request(Method::POST, facts["door"].as_str().unwrap());
    let request = request.header("X-Embed-Key", facts["key"].as_str().unwrap());
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params});
    let reply = Reply::to(request.json(&call)).await.ok();
    assert_eq!(reply["result"]["task"]["status"]["state"], "TASK_STATE_COMPLETED", "{reply}");
    reply["result"]["task"].clone()
}

pub async fn the_lookup_answers_from_a_reference_file(app: &TestApp, fixture: &Fixture) {
    let task = send(app, &fixture.facts["lookup"], message(fixture.fact("/lookup/question"))).await;

    assert!(answer_of(&task).contains(fixture.fact("/lookup/answer")), "{task}");
}

pub async fn the_model_gets_its_sealed_key_and_the_old_thread(app: &TestApp, fixture: &Fixture, provider: &Provider) {
    let facts = &fixture.facts["model"];
    provider.will(Script::says("As I said."));

    let task = send(app, facts, message_with("Once more?", json!({"contextId": facts["thread"]}))).await;

    assert_eq!(answer_of(&task), "As I said.");
    let request = provider.requests().pop().unwrap();
    assert_eq!(request.headers["authorization"], format!("Bearer {}", fixture.fact("/provider/key")));
    for said in facts["history"].as_array().unwrap() {
        assert!(request.mentions(said.as_str().unwrap()), "{said} is not in {}", request.body);
    }
}

pub async fn the_waiting_task_goes_on_upstream(app: &TestApp, fixture: &Fixture, upstream: &Upstream) {
    let facts = &fixture.facts["waiting"];

    let task = send(app, facts, message_with("Köln", json!({"taskId": facts["task"]}))).await;

    assert_eq!(task["id"], facts["task"]);
    assert!(answer_of(&task).ends_with(ANSWER), "{task}");
    let (headers, message) = upstream.heard.lock().pop().unwrap();
    assert_eq!(headers["authorization"], format!("Bearer {}", fixture.fact("/upstream/key")));
    assert_eq!((&message["taskId"], &message["parts"][0]["text"]), (&facts["upstream_task"], &json!("Köln")));
}
