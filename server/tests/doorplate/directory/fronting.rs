use serde_json::{Value, json};

use super::{
    add, check, front,
    remote::{KEY, Remote},
};
use crate::harness::{
    Agent, Caller, Owner, TestApp, answer_of, eventually, final_state, message, message_with, pieces_of, remarks_of,
};

struct Stage {
    app: TestApp,
    owner: Owner,
    remote: Remote,
    counterparty: Value,
    agent: Agent,
    caller: Caller,
}

async fn stage() -> Stage {
    let ((app, owner), remote) = (TestApp::with_owner().await, Remote::start().await);
    let counterparty = add(&owner, &remote.link(), KEY).await;
    let (agent, caller) = front(&app, &owner, &counterparty).await;
    Stage { app, owner, remote, counterparty, agent, caller }
}

#[tokio::test]
async fn a_partner_is_answered_in_its_own_revision_and_sees_work_only_if_allowed() {
    let Stage { app: _app, owner, agent, caller, .. } = stage().await;

    let closed = caller.stream(message("bolts?")).await.rest().await;
    assert_eq!((&*pieces_of(&closed), final_state(&closed)), ("Seven crates", "TASK_STATE_COMPLETED"));
    assert!(remarks_of(&closed).is_empty());

    owner.set_visibility(&agent, true).await;
    let open = caller.stream(message("bolts?")).await.rest().await;
    assert_eq!(
        remarks_of(&open),
        [json!({"remark": "reasoning", "text": "Counting."}), json!({"remark": "tool", "name": "count"})]
    );
}

#[tokio::test]
async fn nothing_of_the_counterparty_reaches_a_partner() {
    let Stage { app: _app, owner, remote, agent, caller, .. } = stage().await;
    owner.set_visibility(&agent, true).await;

    let card = owner.card(&agent).await;
    assert_eq!(card["skills"][0]["description"], "Counts crates of bolts. See [address] for more.");
    let mut seen = card.to_string();
    for text in ["bolts?", "ask", "fail", "file"] {
        seen += &json!(caller.stream(message(text)).await.rest().await).to_string();
    }
    seen += &caller.result("ListTasks", json!({"includeArtifacts": true})).await.to_string();

    assert!(seen.contains("TASK_STATE_FAILED") && seen.contains("/files/"));
    // The counterparty's task, context and message ids, its key and its tool's result all begin with this.
    assert!(!seen.contains("remote-") && !seen.contains(&remote.origin), "{seen}");
}

#[tokio::test]
async fn each_partners_thread_has_an_upstream_context_of_its_own() {
    let Stage { mut app, owner, remote, agent, caller: alder, .. } = stage().await;
    let birch = app.caller(&agent, &owner.create_partner("Birch", &[&agent]).await);
    let threads = [(&alder, "north"), (&birch, "north"), (&alder, "south")];

    for (caller, thread) in threads {
        caller.send(message_with("first", json!({"contextId": thread}))).await;
    }
    app.restart().await;
    for (caller, thread) in threads {
        caller.send(message_with("second", json!({"contextId": thread}))).await;
    }

    let contexts =
        Vec::from_iter(remote.calls("message/stream").iter().map(|call| call["message"]["contextId"].clone()));
    assert_eq!(
        json!(contexts),
        json!([null, null, null, "remote-contextId-1", "remote-contextId-2", "remote-contextId-3"])
    );
    assert!(remote.calls("message/stream").iter().all(|call| call["message"]["taskId"].is_null()));
}

#[tokio::test]
async fn json_passes_through_both_ways() {
    let mut params = message_with("", json!({"parts": [{"data": {"part": "bolt"}}]}));
    params["configuration"] = json!({"acceptedOutputModes": ["application/json"]});
    let stage = stage().await;
    assert_eq!(stage.caller.error_code("SendMessage", params.clone()).await, -32005);
    stage.remote.edit_card(|card| card["defaultOutputModes"] = json!(["text/plain", "application/json"]));
    check(&stage.owner, &stage.counterparty).await;
    let task = stage.caller.send(params).await;

    let parts = task["artifacts"].as_array().unwrap().iter().flat_map(|artifact| artifact["parts"].as_array().unwrap());
    assert_eq!(Vec::from_iter(parts.filter_map(|part| part.get("data"))), [&json!({"echo": {"part": "bolt"}})]);
}

#[tokio::test]
async fn a_question_comes_down_and_its_reply_goes_up_to_the_same_task() {
    let Stage { app: _app, remote, caller, .. } = stage().await;
    let asking = caller.ask("ask me").await;
    assert_eq!(asking["status"]["state"], "TASK_STATE_INPUT_REQUIRED");
    assert_eq!(asking["status"]["message"]["parts"][0]["text"], "Which site?");

    let answered = caller.send(message_with("north", json!({"taskId": asking["id"]}))).await;
    assert_eq!((&answered["id"], &*answer_of(&answered)), (&asking["id"], "Seven crates"));
    assert_eq!(remote.calls("message/stream")[1]["message"]["taskId"], "remote-taskId-1");
}

#[tokio::test]
async fn cancelling_a_running_or_a_waiting_task_cancels_it_upstream() {
    let Stage { app: _app, remote, caller, .. } = stage().await;
    let waiting = caller.ask("ask me").await;
    let mut events = caller.stream(message("hang on")).await;
    let running = events.task().await;
    assert_eq!(events.piece().await, "Sev");

    for (task, upstream) in [(running, "remote-taskId-2"), (waiting, "remote-taskId-1")] {
        assert_eq!(
            caller.result("CancelTask", json!({"id": task["id"]})).await["status"]["state"],
            "TASK_STATE_CANCELED"
        );
        eventually("it is cancelled upstream", async || {
            remote.calls("tasks/cancel").contains(&json!({"id": upstream}))
        })
        .await;
    }
}

#[tokio::test]
async fn a_partner_is_told_what_the_counterparty_takes_and_nothing_is_sent() {
    let Stage { app: _app, remote, caller, .. } = stage().await;
    remote.edit_card(|card| card["defaultInputModes"] = json!(["application/json"]));

    let task = caller.ask("bolts?").await;
    assert!(task["status"]["message"]["parts"][0]["text"].as_str().unwrap().contains("it takes application/json"));
    assert!(remote.calls("message/stream").is_empty());
}

#[tokio::test]
async fn the_card_has_no_address_while_the_counterparty_is_gone() {
    let Stage { app: _app, owner, remote, counterparty, agent, caller } = stage().await;
    let (open, mut card) = (owner.card(&agent).await, Value::Null);
    remote.edit_card(|served| card = served.take());

    assert_eq!(check(&owner, &counterparty).await["standing"], "unavailable");
    assert_eq!(owner.card(&agent).await["supportedInterfaces"], json!([]));
    assert_eq!(caller.call("SendMessage", message("bolts?")).await.status, 404);

    remote.edit_card(|served| *served = card);
    assert_eq!(check(&owner, &counterparty).await["standing"], "trusted");
    assert_eq!(owner.card(&agent).await["version"], open["version"]);
}

#[tokio::test]
async fn the_team_learns_why_a_turn_failed() {
    let Stage { app: _app, owner, counterparty, caller, .. } = stage().await;
    owner.patch(&super::path_of(&counterparty), json!({"key": "wrong"})).await.ok();

    let task = caller.ask("bolts?").await;
    assert_eq!(task["status"]["state"], "TASK_STATE_FAILED");
    let cause = owner.get(&format!("/tasks/{}", task["id"].as_str().unwrap())).await.ok()["cause"].take();
    assert!(cause.as_str().unwrap().contains("HTTP 401"), "{cause}");
}
