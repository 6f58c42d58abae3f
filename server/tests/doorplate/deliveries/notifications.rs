use serde_json::json;

use super::{CREATE, states, with_push};
use crate::{
    door::{Depot, seven_crates},
    harness::{Script, answer_of, eventually, message, message_with},
    passing::puppet::{Play, artifact, done, status, text},
};

#[tokio::test]
async fn a_notification_is_the_task_as_its_partner_gets_it_in_the_revision_of_its_config() {
    let (depot, receiver) = Depot::pushing().await;
    depot.owner.set_visibility(&depot.agent, true).await;
    let mut params = message("bolts?");
    let authentication = json!({"scheme": "Bearer", "credentials": "abc"});
    let config = json!({"url": receiver.at("/new?a=b"), "token": "t", "authentication": authentication});
    params["configuration"] = json!({"taskPushNotificationConfig": config});
    let task = depot.alder.send(params).await;

    let new = receiver.taken(1).await.remove(0);
    assert_eq!((&*new.path, &new.json), ("/new?a=b", &json!({"task": depot.alder.get(&task).await})));
    let headers = ["content-type", "x-a2a-notification-token", "a2a-notification-token", "authorization"];
    assert_eq!(headers.map(|name| new.header(name)), ["application/a2a+json", "t", "t", "Bearer abc"]);

    let mut params = message("bolts?");
    params["configuration"] = json!({"pushNotificationConfig": {"url": receiver.origin, "token": "u"}});
    let id = depot.alder.result("message/send", params).await["id"].take();

    let old = receiver.taken(2).await.remove(1);
    assert_eq!(old.json, depot.alder.result("tasks/get", json!({"id": id})).await);
    assert_eq!(headers.map(|name| old.header(name)), ["application/json", "u", "u", ""]);
    let delivered = depot.delivery_in("delivered", &task).await;
    assert_eq!((&delivered["event"], &delivered["origin"]), (&json!("completed"), &json!(receiver.origin)));
    assert_eq!(delivered["attempts"][0]["status"], 200);
}

#[tokio::test]
async fn a_config_hears_of_the_ending_whether_it_is_set_before_or_after_it() {
    let (depot, receiver) = Depot::pushing().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let task = depot.alder.start(message("bolts?")).await;
    let config = |path| json!({"taskId": task["id"], "id": path, "url": receiver.at(path)});
    provider.until_open(1).await;

    depot.alder.result(CREATE, config("/before")).await;
    assert_eq!(depot.deliveries(&task).await.len(), 0);
    provider.release();
    receiver.taken(1).await;
    for _ in 0..2 {
        depot.alder.result(CREATE, config("/after")).await;
    }

    let posts = receiver.taken(2).await;
    assert_eq!([&*posts[0].path, &*posts[1].path], ["/before", "/after"]);
    assert!(posts.iter().all(|post| answer_of(&post.json["task"]) == "Seven crates"));
    assert_eq!(depot.deliveries(&task).await.len(), 2);
}

#[tokio::test]
async fn a_cancellation_and_a_failure_are_pushed_without_their_causes() {
    let (depot, receiver) = Depot::pushing().await;
    let provider = depot.model().await;
    provider.will(seven_crates()).will(Script::refuses(401, "The provider's own words."));
    let mut params = with_push(message("bolts?"), &receiver.origin);
    params["configuration"]["returnImmediately"] = true.into();
    let task = depot.alder.send(params).await;
    provider.until_open(1).await;

    depot.owner.post(&format!("/tasks/{}/cancel", task["id"].as_str().unwrap()), json!({})).await.ok();
    receiver.taken(1).await;
    depot.ask_for_push(&receiver).await;

    let posts = receiver.taken(2).await;
    assert_eq!(states(&posts), ["CANCELED", "FAILED"]);
    assert!(!posts[0].json.to_string().contains("owner@") && !posts[1].json.to_string().contains("own words"));
    assert_eq!(depot.deliveries(&task).await.len(), 1);
}

#[tokio::test]
async fn a_retried_message_is_pushed_once_and_may_bring_the_config_late() {
    let (depot, receiver) = Depot::pushing().await;
    let params = message("bolts?");
    let task = depot.alder.send(params.clone()).await;
    assert_eq!((depot.app.sql.count("push_configs").await, depot.app.sql.count("deliveries").await), (0, 0));

    for _ in 0..2 {
        assert_eq!(depot.alder.send(with_push(params.clone(), &receiver.origin)).await["id"], task["id"]);
    }

    assert_eq!(states(&receiver.taken(1).await), ["COMPLETED"]);
    assert_eq!(depot.deliveries(&task).await.len(), 1);
}

#[tokio::test]
async fn a_question_is_pushed_and_a_reply_can_move_the_config() {
    let (depot, receiver) = Depot::pushing().await;
    let puppet = depot.puppet().await;
    puppet.will(Play::Stream(vec![status("input-required", text("Which size?"))]));
    puppet.will(Play::Stream(vec![artifact("a", text("Seven.")), done()]));

    let task = depot.ask_for_push(&receiver).await;
    let question = receiver.taken(1).await.remove(0);
    depot.alder.send(with_push(message_with("M8", json!({"taskId": task["id"]})), &receiver.at("/moved"))).await;

    assert_eq!(question.json["task"]["status"]["message"]["parts"], text("Which size?"));
    let posts = receiver.taken(2).await;
    assert_eq!((states(&posts), &*posts[1].path), (vec!["INPUT_REQUIRED", "COMPLETED"], "/moved"));
    assert_eq!(depot.deliveries(&task).await.len(), 2);
}

#[tokio::test]
async fn a_task_that_the_next_server_adopts_is_pushed_when_it_ends_there() {
    let (mut depot, receiver) = Depot::pushing().await;
    let puppet = depot.puppet().await;
    puppet.will(Play::Stall(vec![artifact("a", text("Sev"))]));
    depot.alder.stream(with_push(message("bolts?"), &receiver.origin)).await.piece().await;

    depot.app.restart().await;
    puppet.set_task("completed", json!([{"artifactId": "a", "parts": text("Seven")}]));

    let posts = receiver.taken(1).await;
    assert_eq!((states(&posts), &*answer_of(&posts[0].json["task"])), (vec!["COMPLETED"], "Seven"));
}

#[tokio::test]
async fn a_task_with_large_text_or_files_is_pushed_as_its_state_alone() {
    let (depot, receiver) = Depot::pushing().await;
    let puppet = depot.puppet().await;
    let file = |letters| json!([{"file": {"bytes": "A".repeat(letters), "mimeType": "application/pdf"}}]);

    for (count, parts, is_abridged) in
        [(1, file(400), false), (2, file(1 << 20), true), (3, text(&"x".repeat(1 << 20)), true)]
    {
        puppet.will(Play::Stream(vec![artifact("a", parts), done()]));
        let task = depot.ask_for_push(&receiver).await;

        let pushed = receiver.taken(count).await.pop().unwrap().json["task"].take();
        assert_eq!((&pushed["id"], &pushed["status"]["state"]), (&task["id"], &task["status"]["state"]));
        assert_eq!(pushed["metadata"]["abridged"] == true, is_abridged);
        assert_eq!(pushed["artifacts"], if is_abridged { json!(null) } else { task["artifacts"].clone() });
    }
}

#[tokio::test]
async fn an_erasure_takes_configs_deliveries_and_attempts_along() {
    let (depot, receiver) = Depot::pushing().await;
    receiver.answer_with(500);
    let task = depot.ask_for_push(&receiver).await;
    eventually("it was tried", async || !receiver.posts().is_empty()).await;

    depot.owner.delete(&format!("/conversations/{}", task["metadata"]["conversationId"].as_str().unwrap())).await.ok();

    for table in ["push_configs", "deliveries", "delivery_attempts"] {
        assert_eq!(depot.app.sql.count(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn the_secrets_of_a_task_long_ended_and_its_old_deliveries_are_forgotten() {
    let (depot, receiver) = Depot::pushing().await;
    let (old, sql) = (depot.ask_for_push(&receiver).await, &depot.app.sql);
    depot.delivery_in("delivered", &old).await;
    sql.run(
        "UPDATE tasks SET updated_at = 1; UPDATE push_configs SET created_at = 1; UPDATE deliveries SET created_at = 1",
    )
    .await;
    let new = depot.ask_for_push(&receiver).await;

    sql.run("DELETE FROM jobs").await;

    eventually("they are gone", async || sql.count("push_configs").await + sql.count("deliveries").await == 2).await;
    assert_eq!(depot.deliveries(&new).await.len(), 1);
}
