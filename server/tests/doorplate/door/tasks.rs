use serde_json::{Value, json};

use super::{Depot, STOCK, seven_crates};
use crate::harness::{Reply, answer_of, eventually, message, message_with};

#[tokio::test]
async fn a_message_is_answered_in_the_revision_that_its_method_names() {
    let Depot { alder, app: _app, .. } = Depot::open().await;

    let new = alder.ask("stock of bolts?").await;
    assert_eq!((&new["status"]["state"], answer_of(&new).as_str()), (&json!("TASK_STATE_COMPLETED"), STOCK));
    assert!(!new.to_string().contains("\"kind\""));
    assert_eq!(new["status"].get("message"), None, "the answer stands once, in the artifact");
    assert_eq!(new["history"][0]["taskId"], new["id"]);

    let asked =
        json!({"kind": "message", "role": "user", "messageId": "m-1", "parts": [{"kind": "text", "text": "bolts?"}]});
    let old = alder.result("message/send", json!({"message": asked})).await;
    assert_eq!((&old["kind"], &old["status"]["state"]), (&json!("task"), &json!("completed")));
    assert_eq!(old["artifacts"][0]["parts"], json!([{"kind": "text", "text": STOCK}]));
    assert_eq!(alder.result("tasks/get", json!({"id": old["id"]})).await, old);
    assert_eq!(alder.get(&new).await, new);
}

#[tokio::test]
async fn the_key_also_works_as_a_bearer_token_and_the_address_with_a_slash() {
    let Depot { app, agent, partner, .. } = Depot::open().await;
    let call = json!({"jsonrpc": "2.0", "id": "a", "method": "SendMessage", "params": message("bolts?")});

    let reply = app.with_token(&partner.key).post(&format!("{}/", agent.door()), call).await.ok();

    assert_eq!((&reply["id"], answer_of(&reply["result"]["task"]).as_str()), (&json!("a"), STOCK));
}

#[tokio::test]
async fn every_listed_task_is_there_after_a_restart() {
    let Depot { mut app, alder, .. } = Depot::open().await;
    let sent = [alder.ask("bolts?").await, alder.ask("crates?").await];

    app.restart().await;

    let list = alder.result("ListTasks", json!({"includeArtifacts": true})).await;
    assert_eq!(list["tasks"], json!([sent[1], sent[0]]));
    for task in &sent {
        assert_eq!(&alder.get(task).await, task);
    }
}

#[tokio::test]
async fn tasks_are_listed_in_pages_and_by_thread_state_and_time() {
    let depot = Depot::open().await;
    let alder = &depot.alder;
    let mut ids = Vec::new();
    for thread in ["north", "south", "north", "north", "south"] {
        ids.insert(0, alder.send(message_with("bolts?", json!({"contextId": thread}))).await["id"].take());
    }
    depot.birch().await.ask("bolts?").await;
    let walk = async |mut params: Value| {
        let mut ids = Vec::new();
        params["pageSize"] = json!(2);
        loop {
            let page = alder.result("ListTasks", params.clone()).await;
            assert_eq!(page["tasks"][0].get("artifacts"), None);
            ids.extend(page["tasks"].as_array().unwrap().iter().map(|task| task["id"].clone()));
            if page["nextPageToken"] == "" {
                assert_eq!(page["totalSize"], ids.len());
                return ids;
            }
            params["pageToken"] = page["nextPageToken"].clone();
        }
    };

    assert_eq!(walk(json!({})).await, ids);
    assert_eq!(walk(json!({"contextId": "north"})).await, [1, 2, 4].map(|index| ids[index].clone()));
    assert_eq!(walk(json!({"status": "TASK_STATE_COMPLETED"})).await, ids);
    assert_eq!(walk(json!({"status": "TASK_STATE_FAILED"})).await.len(), 0);
    assert_eq!(walk(json!({"statusTimestampAfter": "2999-01-01T00:00:00Z"})).await.len(), 0);
    assert_eq!(alder.error_code("ListTasks", json!({"pageToken": "made-up"})).await, -32602);
}

#[tokio::test]
async fn a_partner_has_one_conversation_and_each_message_without_a_context_opens_a_thread() {
    let depot = Depot::open().await;
    let (first, second) = (depot.alder.ask("bolts?").await, depot.alder.ask("bolts?").await);
    let others = depot.birch().await.ask("bolts?").await;

    assert_ne!(first["contextId"], second["contextId"]);
    assert_eq!(first["metadata"]["conversationId"], second["metadata"]["conversationId"]);
    assert_ne!(first["metadata"]["conversationId"], others["metadata"]["conversationId"]);
}

#[tokio::test]
async fn another_partners_task_is_one_that_does_not_exist() {
    let depot = Depot::open().await;
    depot.model().await.will(seven_crates());
    let (task, birch) = (depot.alder.start(message("bolts?")).await, depot.birch().await);

    for method in ["GetTask", "CancelTask", "SubscribeToTask", "tasks/get", "tasks/cancel", "tasks/resubscribe"] {
        let real = birch.call(method, json!({"id": task["id"]})).await;
        assert_eq!(real, birch.call(method, json!({"id": "never-issued-8"})).await);
        assert!(real.text().contains("-32001"), "{method}");
    }
    assert_eq!(birch.error_code("SendMessage", message_with("more", json!({"taskId": task["id"]}))).await, -32001);
    assert_eq!(birch.result("ListTasks", json!({})).await["totalSize"], 0);
}

#[tokio::test]
async fn a_task_that_did_not_ask_for_input_takes_no_further_message() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    let task = alder.start(message_with("bolts?", json!({"contextId": "north"}))).await;
    assert_eq!(task["status"]["state"], "TASK_STATE_SUBMITTED");
    let follow_up = |thread| message_with("more", json!({"taskId": task["id"], "contextId": thread}));

    assert_eq!(alder.error_code("SendMessage", follow_up("south")).await, -32602);
    assert_eq!(alder.error_code("SendMessage", follow_up("north")).await, -32004);
    provider.release();
    eventually("it completes", async || alder.get(&task).await["status"]["state"] == "TASK_STATE_COMPLETED").await;
    assert_eq!(alder.error_code("SendMessage", follow_up("north")).await, -32004);

    let task = alder.get(&task).await;
    assert_eq!((answer_of(&task).as_str(), task["history"].as_array().unwrap().len()), ("Seven crates", 1));
}

#[tokio::test]
async fn a_cancelled_task_keeps_its_text_and_stays_cancelled() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    let mut stream = alder.stream(message("bolts?")).await;
    let task = stream.task().await;
    stream.piece().await;

    let cancelled = alder.result("CancelTask", json!({"id": task["id"]})).await;

    assert_eq!((&cancelled["status"]["state"], answer_of(&cancelled)), (&json!("TASK_STATE_CANCELED"), "Sev".into()));
    let rest = stream.rest().await;
    assert_eq!((rest.len(), &rest[0]["statusUpdate"]["status"]), (1, &cancelled["status"]));
    provider.until_open(0).await;
    assert_eq!(alder.get(&task).await, cancelled);
    assert_eq!(alder.error_code("CancelTask", json!({"id": task["id"]})).await, -32002);
}

#[tokio::test]
async fn of_a_cancellation_and_a_completion_everyone_hears_the_same_winner() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    for round in 0..20 {
        provider.will(seven_crates());
        let mut stream = alder.stream(message("bolts?")).await;
        let task = stream.task().await;
        stream.piece().await;

        let (cancel, ()) = tokio::join!(alder.call("CancelTask", json!({"id": task["id"]})), async {
            for _ in 0..round {
                tokio::task::yield_now().await;
            }
            provider.release();
        });

        let won = if cancel.json()["error"].is_null() { "TASK_STATE_CANCELED" } else { "TASK_STATE_COMPLETED" };
        assert_eq!(crate::harness::final_state(&stream.rest().await), won);
        assert_eq!(alder.get(&task).await["status"]["state"], won);
        provider.until_open(0).await;
    }
}

#[tokio::test]
async fn a_slow_answer_is_preceded_by_spaces_and_is_still_json() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());

    let mut response = depot.alder.request("SendMessage", message("bolts?")).send().await.unwrap();
    assert_eq!(response.chunk().await.unwrap().unwrap(), " ");
    provider.release();

    assert_eq!(answer_of(&response.json::<Value>().await.unwrap()["result"]["task"]), "Seven crates");
}

#[tokio::test]
async fn history_length_zero_leaves_the_history_out() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let task = alder.ask("bolts?").await;

    let reply = Reply::to(alder.request("GetTask", json!({"id": task["id"], "historyLength": 0}))).await.ok();

    assert_eq!((reply["result"].get("history"), answer_of(&reply["result"]).as_str()), (None, STOCK));
}

#[tokio::test]
async fn a_question_before_or_after_a_long_document_is_found() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let document = "lörem ipsum ".repeat(20_000);

    for text in [format!("bolts? {document}"), format!("{document} bolts?")] {
        assert_eq!(answer_of(&alder.ask(&text).await), STOCK);
    }
}

#[tokio::test]
async fn a_page_of_very_large_tasks_is_cut_short_and_goes_on() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let large = "bolts ".repeat(500_000);
    let (first, second) = (alder.ask(&large).await, alder.ask(&large).await);

    let page = alder.result("ListTasks", json!({"historyLength": 0})).await;
    let next = alder.result("ListTasks", json!({"historyLength": 0, "pageToken": page["nextPageToken"]})).await;

    assert_eq!((page["tasks"].as_array().unwrap().len(), &page["tasks"][0]["id"]), (1, &second["id"]));
    assert_eq!((&next["tasks"][0]["id"], &next["nextPageToken"]), (&first["id"], &json!("")));
}
