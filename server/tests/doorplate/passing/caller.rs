use serde_json::json;

use super::{
    Stage,
    puppet::{EXTENSION, Play, done, status, text},
};
use crate::harness::{Reply, message, message_with};

const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

#[tokio::test]
async fn every_call_names_the_caller_whatever_the_caller_claims() {
    let stage = Stage::new().await;
    let partner = stage.owner.create_partner("Birch", &[&stage.agent]).await;
    stage.owner.update_partner(&partner, json!({"reference": "C-12, 7%"})).await;
    let caller = stage.app.caller(&stage.agent, &partner);
    let claim = json!({"doorplate": {"caller": "someone else", "admin": true}, "order": 12});
    let mut params = message_with("", json!({"metadata": claim, "parts": [{"text": "Hello", "metadata": claim}]}));
    params["metadata"] = claim;
    stage.puppet.will(Play::Stream(vec![status("working", text("Counting"))]));
    stage.puppet.set_task("input-required", json!([]));

    let request = caller.request("SendMessage", params).header("Doorplate-Caller", "someone else");
    let task = Reply::to(request.header("traceparent", TRACE).header("A2A-Extensions", EXTENSION)).await.ok()["result"]
        ["task"]
        .take();
    caller.result("CancelTask", json!({"id": task["id"]})).await;
    crate::harness::eventually("it is cancelled upstream", async || !stage.puppet.calls("tasks/cancel").is_empty())
        .await;

    for method in ["message/stream", "tasks/get", "tasks/cancel"] {
        let (headers, params) = stage.puppet.calls(method).pop().unwrap();
        assert_eq!(Vec::from_iter(headers.get_all("doorplate-caller")), [&partner.id.to_string()]);
        assert_eq!(headers["doorplate-caller-reference"], "C-12, 7%");
        let heard = format!("{headers:?} {params}");
        assert!(
            [&*partner.key, "someone else", task["id"].as_str().unwrap()].iter().all(|secret| !heard.contains(secret)),
            "{heard}"
        );
    }
    let (headers, params) = stage.puppet.calls("message/stream").pop().unwrap();
    assert_eq!([&headers["traceparent"], &headers["x-a2a-extensions"]], [TRACE, EXTENSION]);
    let right = json!({"doorplate": {"caller": partner.id, "reference": "C-12, 7%"}, "order": 12});
    assert_eq!((&params["metadata"], &params["message"]["metadata"]), (&right, &right));
    assert_eq!(params["message"]["parts"][0]["metadata"], json!({"order": 12}));
}

#[tokio::test]
async fn ids_go_up_as_the_agents_own_and_only_for_the_callers_own_tasks() {
    let stage = Stage::new().await;
    let birch = stage.app.caller(&stage.agent, &stage.owner.create_partner("Birch", &[&stage.agent]).await);
    stage.puppet.will(Play::Stream(vec![done()]));
    let earlier = stage.caller.send(message("Hello")).await;

    let mut heard = Vec::new();
    for caller in [&stage.caller, &birch] {
        stage.puppet.will(Play::Stream(vec![done()]));
        caller
            .send(message_with("More", json!({"messageId": "m-1", "referenceTaskIds": [earlier["id"], "up-task"]})))
            .await;
        heard.push(stage.puppet.last_message());
    }
    assert_eq!((&heard[0]["referenceTaskIds"], &heard[1]["referenceTaskIds"]), (&json!(["up-task"]), &json!(null)));
    assert!(heard.iter().all(|message| message["messageId"].as_str().unwrap().starts_with("m-1-")));
    assert_ne!(heard[0]["messageId"], heard[1]["messageId"]);
}
