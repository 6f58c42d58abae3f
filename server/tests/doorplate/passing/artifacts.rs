use serde_json::{Value, json};

use super::{
    Stage, api_path, contents,
    puppet::{EXTENSION, Play, appended, artifact, done, status, text},
    state, told,
};
use crate::harness::{message, message_with};

#[tokio::test]
async fn artifacts_are_stored_as_the_agent_left_them() {
    let stage = Stage::new().await;
    let price = |price: u32| json!([{"data": {"price": price}}]);
    let two_parts = json!([{"text": "Order 12"}, {"text": "3 parcels"}]);
    let bare = |piece| json!({"kind": "message", "role": "agent", "messageId": piece, "parts": text(piece)});
    let cases = [
        (vec![artifact("d", price(140)), artifact("d", price(120)), done()], json!([["d", price(120)]])),
        (vec![artifact("a", two_parts.clone()), done()], json!([["a", two_parts]])),
        (
            vec![artifact("a", text("Sev")), artifact("b", price(1)), appended("a", text("en")), done()],
            json!([["a", text("Seven")], ["b", price(1)]]),
        ),
        (vec![status("completed", text("Seven"))], json!([["answer", text("Seven")]])),
        (vec![bare("Sev"), bare("en")], json!([["answer", text("Seven")]])),
        (
            vec![status("working", text("Sev")), status("working", text("en")), done()],
            json!([["answer", text("Seven")]]),
        ),
    ];
    for (events, right) in cases {
        let task = stage.hear(events).await;
        assert_eq!((state(&task), contents(&task)), ("COMPLETED", right));
    }
}

#[tokio::test]
async fn send_get_list_another_replica_and_a_restart_agree() {
    let mut stage = Stage::new().await;
    let mut invoice =
        artifact("up-1", json!([{"file": {"bytes": "JVBERg==", "name": "12.pdf", "mimeType": "application/pdf"}}]));
    (invoice["artifact"]["name"], invoice["artifact"]["description"]) = (json!("invoice"), json!("For order 12"));
    let task = stage
        .hear([invoice, artifact("a", json!([{"data": {"booked": 2}}])), status("completed", text("Only 2 of 5."))])
        .await;

    let file = json!({"raw": "JVBERg==", "filename": "12.pdf", "mediaType": "application/pdf"});
    assert_eq!(
        task["artifacts"][0],
        json!({"artifactId": "up-1", "name": "invoice", "description": "For order 12", "parts": [file]})
    );
    assert_eq!(*told(&task), text("Only 2 of 5."));
    assert_eq!(stage.caller.get(&task).await, task);
    assert_eq!(stage.caller.result("ListTasks", json!({"includeArtifacts": true})).await["tasks"][0], task);
    let shown = stage.owner.get(&api_path(&task)).await.ok();
    assert_eq!(
        (&shown["artifacts"][0]["name"], &shown["data"], &shown["notice"]),
        (&json!("invoice"), &json!([{"booked": 2}]), &json!("Only 2 of 5."))
    );

    stage.app.restart().await;
    let replica = stage.app.replica().await;
    assert_eq!(stage.caller.on(&replica).get(&task).await, task);
}

#[tokio::test]
async fn a_draft_is_replaced_after_the_reply() {
    let stage = Stage::new().await;
    let asking = stage.hear([artifact("quote", text("Draft: 140")), status("input-required", text("Agreed?"))]).await;
    assert_eq!(contents(&asking), json!([["quote", text("Draft: 140")]]));

    stage.puppet.will(Play::Stream(vec![artifact("quote", text("Final: 120")), done()]));
    let task = stage.caller.send(message_with("No", json!({"taskId": asking["id"]}))).await;
    assert_eq!(contents(&task), json!([["quote", text("Final: 120")]]));
}

#[tokio::test]
async fn work_stays_whatever_prefix_marks_it() {
    let stage = Stage::new().await;
    let parts = json!([
        {"data": {"name": "ledger", "args": "hidden"}, "metadata": {"kagent_type": "function_call"}},
        {"data": {"name": "ledger", "response": "hidden"}, "metadata": {"kagent_type": "function_response"}},
        {"text": "hidden", "metadata": {"kagent_thought": true}},
        {"text": "Seven"},
    ]);
    stage.puppet.will(Play::Stream(vec![status("working", parts.clone()), artifact("a", parts), done()]));

    let heard = json!(stage.caller.stream(message("Hello")).await.rest().await).to_string();
    assert!(heard.contains("Seven") && !heard.contains("hidden") && !heard.contains("ledger"), "{heard}");
}

#[tokio::test]
async fn only_the_metadata_of_an_extension_comes_down_unless_all_is_asked_for() {
    let stage = Stage::new().await;
    let (all, of_extension) = (json!({"host": "pod-7", EXTENSION: {"grams": 4}}), json!({EXTENSION: {"grams": 4}}));
    let mut update = artifact("a", json!([{"text": "Seven", "metadata": all}]));
    (update["metadata"], update["artifact"]["metadata"]) = (all.clone(), all.clone());
    let metadata = |mut task: Value| {
        task["metadata"].as_object_mut().unwrap().remove("conversationId");
        ["/metadata", "/artifacts/0/metadata", "/artifacts/0/parts/0/metadata"]
            .map(|place| task.pointer(place).unwrap().clone())
    };

    assert!(metadata(stage.hear([update.clone(), done()]).await).iter().all(|found| *found == of_extension));
    stage.set_option("pass_metadata", true.into()).await;
    assert!(metadata(stage.hear([update, done()]).await).iter().all(|found| *found == all));
}

#[tokio::test]
async fn adk_gets_each_artifact_once_and_a_person_gets_each_update() {
    let stage = Stage::new().await;
    let updates = async |parts: Value| {
        let events = vec![artifact("a", text("Sev")), artifact("b", text("Eight")), appended("a", text("en")), done()];
        stage.puppet.will(Play::Stream(events));
        let events = stage.caller.stream(message_with("", json!({"parts": parts}))).await.rest().await;
        let updates = events.iter().filter_map(|event| event.get("artifactUpdate"));
        Value::from_iter(updates.map(|update| json!([update["artifact"]["parts"][0]["text"], update["lastChunk"]])))
    };

    let from_adk = json!([{"text": "Hello", "metadata": {"is_user_input": true}}]);
    assert_eq!(updates(from_adk).await, json!([["Seven", true], ["Eight", true]]));
    assert_eq!(
        updates(text("For context: I am a person.")).await,
        json!([["Sev", false], ["Eight", false], ["en", false]])
    );
}

#[tokio::test]
async fn a_members_chat_is_told_when_the_answer_is_rewritten() {
    let stage = Stage::new().await;
    let member = stage.app.member(&stage.owner).await;
    let typed = types::chat::ChatMessage { text: "Hello".into(), ..Default::default() };
    stage.puppet.will(Play::Stream(vec![artifact("quote", text("Draft")), status("input-required", text("Agreed?"))]));
    let asking = domain::tasks::chat::send(&stage.app.app, &member, stage.agent.id, typed.clone()).await.unwrap();
    let thread = Some(asking.finished().await.unwrap().view.thread);

    stage.puppet.will(Play::Stream(vec![artifact("quote", text("Final")), done()]));
    let typed = types::chat::ChatMessage { thread, ..typed };
    let events = domain::tasks::chat::send(&stage.app.app, &member, stage.agent.id, typed).await.unwrap().events();
    let events = json!(futures::StreamExt::collect::<Vec<_>>(events).await);
    assert_eq!(events[1], json!({"event": "piece", "text": "Draft"}));
    assert_eq!(events[2], json!({"event": "rewritten", "text": "Final", "data": []}));
}
