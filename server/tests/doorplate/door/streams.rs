use serde_json::{Value, json};

use super::{Depot, STOCK, seven_crates};
use crate::harness::{Script, answer_of, eventually, final_state, message, message_with, pieces_of, remarks_of};

/// Each chunk's text, `append` and `lastChunk`.
fn chunks(events: &[Value]) -> Vec<Value> {
    let updates = events.iter().filter_map(|event| event.get("artifactUpdate"));
    updates
        .map(|update| json!([update["artifact"]["parts"][0]["text"], update["append"], update["lastChunk"]]))
        .collect()
}

#[tokio::test]
async fn a_stream_is_the_task_then_the_answer_once_then_the_ending() {
    let Depot { alder, app: _app, .. } = Depot::open().await;

    let events = alder.stream(message("bolts?")).await.rest().await;

    assert_eq!(events[0]["task"]["status"]["state"], "TASK_STATE_SUBMITTED");
    assert_eq!(events[0]["task"].get("artifacts"), None);
    assert_eq!(events[1]["statusUpdate"]["status"]["state"], "TASK_STATE_WORKING");
    let expected = json!([
        ["We hold seven crates of bolts. ", false, false],
        ["They ship on Mondays.", true, false],
        ["", true, true]
    ]);
    assert_eq!(json!(chunks(&events)), expected);
    assert_eq!((events.len(), final_state(&events)), (6, "TASK_STATE_COMPLETED"));
}

#[tokio::test]
async fn in_revision_0_3_only_the_last_status_is_final_and_a_refusal_is_an_event() {
    let Depot { alder, app: _app, .. } = Depot::open().await;

    let events = alder.events("message/stream", message("bolts?")).await.rest().await;
    let shape: Vec<_> =
        events.iter().map(|event| (event["kind"].as_str().unwrap(), event["final"].as_bool())).collect();
    let piece = ("artifact-update", None);
    assert_eq!(
        shape,
        [("task", None), ("status-update", Some(false)), piece, piece, piece, ("status-update", Some(true))]
    );

    let ended = json!({"id": events[0]["id"]});
    assert_eq!(alder.events("tasks/resubscribe", ended.clone()).await.rest().await[0]["error"]["code"], -32004);
    let refusal = alder.call("SubscribeToTask", ended).await.json()["error"].take();
    assert_eq!(refusal["code"], -32004);
    assert!(refusal["message"].as_str().unwrap().contains("GetTask"));
}

#[tokio::test]
async fn adk_gets_the_whole_answer_in_the_last_chunk() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let from_adk = message_with("", json!({"parts": [{"text": "bolts?", "metadata": {"is_user_input": true}}]}));

    let chunks = chunks(&alder.stream(from_adk).await.rest().await);

    assert_eq!((&chunks[0], &chunks[3]), (&json!(["", false, false]), &json!([STOCK, false, true])));
}

#[tokio::test]
async fn a_turn_outlives_its_connection_and_a_subscriber_gets_the_rest_once() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    let mut first = alder.stream(message("bolts?")).await;
    let task = first.task().await;
    assert_eq!(first.piece().await, "Sev");
    drop(first);

    let mut again = alder.events("SubscribeToTask", json!({"id": task["id"]})).await;
    assert_eq!(answer_of(&again.task().await), "Sev");
    provider.release();

    let rest = again.rest().await;
    assert_eq!(json!(chunks(&rest)), json!([["en cra", true, false], ["tes", true, false], ["", true, true]]));
    assert_eq!(final_state(&rest), "TASK_STATE_COMPLETED");
}

#[tokio::test]
async fn a_silent_stream_gets_comments() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut stream = depot.alder.stream(message("bolts?")).await;
    stream.piece().await;

    assert_eq!(stream.frame().await, Some(Value::Null));
    provider.release();

    assert_eq!(pieces_of(&stream.rest().await), "en crates");
}

#[tokio::test]
async fn remarks_come_only_while_visibility_is_open_and_stay_out_of_the_task() {
    let Depot { alder, owner, agent, app: _app, .. } = Depot::open().await;
    assert_eq!(remarks_of(&alder.stream(message("bolts?")).await.rest().await).len(), 0);

    owner.set_visibility(&agent, true).await;
    let events = alder.stream(message("bolts?")).await.rest().await;

    assert_eq!(remarks_of(&events), [json!({"remark": "tool", "name": "search_skills"})]);
    assert_eq!(pieces_of(&events), STOCK);
    assert!(!alder.get(&events[0]["task"]).await.to_string().contains("search_skills"));
}

#[tokio::test]
async fn closing_visibility_silences_the_remarks_of_a_running_stream() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(Script::new().reasoning("Open.").text("Seven").hold().reasoning("Closed.").text(" crates"));
    depot.owner.set_visibility(&depot.agent, true).await;
    let mut stream = depot.alder.stream(message("bolts?")).await;
    stream.piece().await;

    depot.owner.set_visibility(&depot.agent, false).await;
    assert_eq!(stream.frame().await, Some(Value::Null));
    provider.release();

    let rest = stream.rest().await;
    assert_eq!((remarks_of(&rest).len(), pieces_of(&rest).as_str()), (0, " crates"));
}

#[tokio::test]
async fn revoking_a_key_ends_its_streams_and_turns_and_no_other() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates()).will(seven_crates());
    let mut alders = depot.alder.stream(message("bolts?")).await;
    let mut birchs = depot.birch().await.stream(message("bolts?")).await;
    tokio::join!(alders.piece(), birchs.piece());

    depot.owner.revoke_partner(&depot.partner).await;

    assert_eq!(pieces_of(&alders.rest().await), "");
    provider.until_open(1).await;
    provider.release();
    assert_eq!(pieces_of(&birchs.rest().await), "en crates");
}

#[tokio::test]
async fn closing_the_door_ends_its_streams_and_cancels_their_tasks() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut stream = depot.alder.stream(message("bolts?")).await;
    let task = stream.task().await;
    stream.piece().await;

    depot.owner.unpublish(&depot.agent).await;

    assert_eq!(pieces_of(&stream.rest().await), "");
    provider.until_open(0).await;
    depot.owner.publish(&depot.agent).await;
    eventually("it ends", async || depot.alder.get(&task).await["status"]["state"] == "TASK_STATE_CANCELED").await;
}

#[tokio::test]
async fn a_secret_that_is_rotated_away_loses_its_stream_and_the_turn_goes_on() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut stream = depot.alder.stream(message("bolts?")).await;
    let task = stream.task().await;
    stream.piece().await;

    let rotated =
        depot.owner.post(&format!("{}/rotate", depot.partner.path()), json!({"overlap_seconds": 1})).await.ok();

    assert_eq!(stream.rest().await[0]["error"]["code"], -32041);
    provider.release();
    let renewed = depot.alder.with_key(rotated["key"].as_str().unwrap());
    eventually("the turn completes", async || answer_of(&renewed.get(&task).await) == "Seven crates").await;
}

#[tokio::test]
async fn line_separators_are_escaped_and_a_nul_from_the_model_does_no_harm() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(Script::says("a\u{2028}b\u{85}c\0"));

    let reply = depot.alder.call("SendStreamingMessage", message("bolts?")).await;

    assert!(reply.text().contains("a\\u2028b\\u0085c\\u0000") && reply.text().contains("TASK_STATE_COMPLETED"));
}
