use futures::future::join_all;
use serde_json::json;

use super::{Depot, seven_crates};
use crate::harness::{Script, answer_of, message, pieces_of};

#[tokio::test]
async fn a_retry_replays_its_own_partners_task_even_after_a_restart() {
    let mut depot = Depot::open().await;
    let (provider, params) = (depot.model().await, message("bolts?"));
    let first = depot.alder.send(params.clone()).await;
    depot.app.restart().await;

    assert_eq!(depot.alder.send(params.clone()).await, first);
    assert_eq!(pieces_of(&depot.alder.stream(params.clone()).await.rest().await), answer_of(&first));
    assert_eq!(provider.requests().len(), 1);
    assert_ne!(depot.birch().await.send(params).await["id"], first["id"]);
}

#[tokio::test]
async fn retries_that_arrive_together_run_once_whatever_the_limits() {
    let depot = Depot::open().await;
    let (provider, params) = (depot.model().await, message("bolts?"));
    provider.will(seven_crates());
    depot.owner.update_partner(&depot.partner, json!({"concurrent_tasks": 1, "messages_per_minute": 1})).await;

    let streams = join_all((0..12).map(|_| depot.alder.stream(params.clone()))).await;
    provider.release();

    let streams = join_all(streams.into_iter().map(|stream| stream.rest())).await;
    for events in &streams {
        assert_eq!((&events[0], pieces_of(events).as_str()), (&streams[0][0], "Seven crates"));
    }
    assert_eq!(provider.requests().len(), 1);
}

#[tokio::test]
async fn retries_count_as_reads_and_past_those_as_messages() {
    let depot = Depot::open().await;
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 2})).await;
    let (params, mut replayed) = (message("bolts?"), 0);
    depot.alder.send(params.clone()).await;

    while depot.alder.call("SendMessage", params.clone()).await.status == 200 {
        replayed += 1;
    }

    assert!(replayed >= 40, "{replayed}");
    assert_eq!(depot.alder.call("SendMessage", message("nuts?")).await.status, 429);
}

#[tokio::test]
async fn lookups_that_arrive_together_are_stored_once() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let params = message("bolts?");

    let tasks = join_all((0..20).map(|_| alder.send(params.clone()))).await;

    assert!(tasks.iter().all(|task| *task == tasks[0]));
    assert_eq!(alder.result("ListTasks", json!({})).await["totalSize"], 1);
}

#[tokio::test]
async fn other_content_under_a_used_id_is_a_new_message() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let mut params = message("bolts?");
    let first = alder.send(params.clone()).await;

    params["message"]["contextId"] = json!("north");
    let in_a_thread = alder.send(params.clone()).await;
    params["message"]["parts"] = json!([{"text": "crates?"}]);
    let reworded = alder.send(params).await;

    assert!(first["id"] != in_a_thread["id"] && in_a_thread["id"] != reworded["id"]);
}

#[tokio::test]
async fn a_message_runs_again_after_a_failure_a_cancellation_or_ten_minutes() {
    let depot = Depot::open().await;
    let (alder, provider, params) = (&depot.alder, depot.model().await, message("bolts?"));
    provider.will(Script::refuses(401, "no")).will(seven_crates());

    assert_eq!(alder.send(params.clone()).await["status"]["state"], "TASK_STATE_FAILED");
    let second = alder.start(params.clone()).await;
    provider.until_open(1).await;
    alder.result("CancelTask", json!({"id": second["id"]})).await;
    let third = alder.send(params.clone()).await;
    assert_eq!(third["status"]["state"], "TASK_STATE_COMPLETED");

    let long_ago = types::Timestamp::now() - std::time::Duration::from_secs(601);
    depot.app.sql.run_with("UPDATE tasks SET updated_at = $1", vec![long_ago.into()]).await;
    assert_ne!(alder.send(params).await["id"], third["id"]);
    assert_eq!(provider.requests().len(), 4);
}
