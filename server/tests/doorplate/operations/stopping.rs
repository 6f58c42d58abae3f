use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::process::Process;
use crate::{
    door::{Depot, seven_crates},
    harness::{Store, TestApp, answer_of, eventually, final_state, message, pieces_of},
};

const ANY_PORT: &str = "--listen=127.0.0.1:0";

#[tokio::test]
async fn sigterm_turns_readyz_red_lets_turns_finish_and_flushes_stamps() {
    let mut depot = Depot::open().await;
    let (provider, link) = (depot.model().await, depot.owner.issue_link(&depot.agent).await);
    let mut process = depot.app.as_process(&[]).await;
    provider.will(seven_crates());
    let stream = depot.alder.stream(message("bolts?")).await;

    process.terminate().await;
    eventually("it is not ready", async || depot.app.get("/readyz").await.status == 503).await;
    assert_eq!(depot.alder.call("SendMessage", message("nuts?")).await.status, 503);
    depot.app.get(&link).await.ok();
    provider.release();

    assert_eq!(pieces_of(&stream.rest().await), "Seven crates");
    process.ends_well().await;
    depot.app.restart().await;
    assert!(depot.owner.get(&depot.agent.at("card-link")).await.ok()["last_read_at"].is_string());
}

#[tokio::test]
async fn a_turn_that_outlasts_the_grace_time_fails() {
    let mut depot = Depot::on(TestApp::without_accounts(&["--grace-seconds=0"]).await).await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut stream = depot.alder.stream(message("bolts?")).await;
    let task = stream.task().await;

    depot.app.restart().await;

    assert_eq!(final_state(&stream.rest().await), "TASK_STATE_FAILED");
    assert_eq!(depot.alder.get(&task).await["status"]["state"], "TASK_STATE_FAILED");
}

#[tokio::test]
async fn after_a_kill_finished_tasks_are_whole_and_none_stays_working() {
    let mut depot = Depot::open().await;
    let provider = depot.model().await;
    let process = depot.app.as_process(&[]).await;
    let finished = depot.alder.ask("nuts?").await;
    provider.will(seven_crates());
    let params = message("bolts?");
    let running = depot.alder.start(params.clone()).await;
    provider.until_open(1).await;

    process.kill().await;
    depot.app.restart().await;

    assert_eq!(depot.alder.get(&finished).await, finished);
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 1_000, "concurrent_tasks": 1})).await;
    eventually("it fails", async || depot.alder.get(&running).await["status"]["state"] == "TASK_STATE_FAILED").await;
    assert_eq!(answer_of(&depot.alder.send(params).await), "Fine.");
}

#[tokio::test]
async fn servers_that_start_together_are_replicas_on_postgres_and_one_too_many_on_sqlite() {
    let store = Store::fresh().await;
    let spawn = || Process::spawn(store.flags().into_iter().chain([ANY_PORT.into()]));
    let mut first = spawn();

    if store.postgres_url().is_some() {
        let (mut second, mut third) = (spawn(), spawn());
        let origins = tokio::join!(first.address(), second.address(), third.address());
        assert!(origins.0 != origins.1 && origins.1 != origins.2);
    } else {
        first.address().await;
        assert!(spawn().refusal().await.contains("another server is already running"));
    }
}

#[tokio::test]
async fn a_wrong_or_lost_master_key_stops_the_start() {
    let mut app = TestApp::without_accounts(&[]).await;
    app.stop().await;
    let wrong = format!("--master-key={}", "ab".repeat(32));

    let refusal = app.spawn(&[ANY_PORT, &wrong]).refusal().await;
    assert!(refusal.contains("not the master key") && !refusal.contains("abab"), "{refusal}");

    let file = app.data_dir().join("master.key");
    let right = format!("--master-key={}", std::fs::read_to_string(&file).unwrap());
    std::fs::remove_file(&file).unwrap();
    assert!(app.spawn(&[ANY_PORT]).refusal().await.contains("master.key is missing"));
    app.spawn(&[ANY_PORT, &right]).address().await;
}

#[tokio::test]
async fn a_public_url_with_a_path_is_refused_with_the_reason() {
    let refusal = Process::spawn(["--public-url=https://example.com/agents".into()]).refusal().await;

    assert!(refusal.contains("path prefix is not supported"), "{refusal}");
}

#[tokio::test]
async fn a_new_data_folder_and_all_in_it_is_private() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("data");
    let mut process = Process::spawn([ANY_PORT.into(), format!("--data-dir={}", folder.display())]);
    process.address().await;

    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() >= 3);
    for path in files.iter().chain([&folder]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}
