use serde_json::json;

use super::{
    Stage,
    puppet::{Play, artifact, status, text},
    state,
};
use crate::harness::{eventually, message_with};

#[tokio::test]
async fn of_two_replies_at_once_one_reaches_the_agent_and_a_copy_of_it_joins() {
    for are_copies in [false, true] {
        let stage = Stage::new().await;
        let replica = stage.app.replica().await;
        let (here, there) = (&stage.caller, stage.caller.on(&replica));
        let asking = stage.hear([status("input-required", text("Agreed?"))]).await;
        stage.puppet.will(Play::Stall(vec![artifact("a", text("Sev"))]));
        let reply = |text| {
            let mut params = message_with(text, json!({"taskId": asking["id"]}));
            params["configuration"] = json!({"returnImmediately": true});
            params
        };
        let yes = reply("Yes");
        let other = if are_copies { yes.clone() } else { reply("No") };

        // Both read the task as waiting before either can write.
        let both = async { tokio::join!(here.call("SendMessage", yes), there.call("SendMessage", other)) };
        let (first, second) = stage.app.sql.overtake("UPDATE tasks SET cause = cause", both).await;

        let refusals = [first, second].map(|reply| reply.json()["error"]["message"].as_str().map(str::to_owned));
        let refusals = Vec::from_iter(refusals.into_iter().flatten());
        assert_eq!(refusals.len(), usize::from(!are_copies), "{refusals:?}");
        assert!(refusals.iter().all(|refusal| refusal.contains("still working")), "{refusals:?}");
        eventually("the agent answers", async || here.get(&asking).await["artifacts"].is_array()).await;
        let task = here.get(&asking).await;
        let from_caller = task["history"].as_array().unwrap().iter().filter(|message| message["role"] == "ROLE_USER");
        assert_eq!((from_caller.count(), stage.puppet.calls("message/stream").len()), (2, 2));
    }
}

#[tokio::test]
async fn a_task_whose_history_is_full_takes_no_reply_and_can_still_be_cancelled() {
    let stage = Stage::new().await;
    let question = || vec![status("input-required", text("More?"))];
    let task = stage.hear(question()).await;
    let reply = |text: &str| message_with(text, json!({"taskId": task["id"]}));
    for _ in 0..2 {
        stage.puppet.will(Play::Stream(question()));
        assert_eq!(state(&stage.caller.send(reply(&"x".repeat(2 << 20))).await), "INPUT_REQUIRED");
    }
    // So that a reply that got through would end its turn too.
    stage.puppet.will(Play::Stream(question()));

    let refusal = stage.caller.call("SendMessage", reply("One more")).await.json();

    assert!(refusal["error"]["message"].as_str().unwrap().contains("history is over 4 MiB"), "{refusal}");
    assert_eq!(stage.puppet.calls("message/stream").len(), 3);
    assert_eq!(state(&stage.caller.result("CancelTask", json!({"id": task["id"]})).await), "CANCELED");
}
