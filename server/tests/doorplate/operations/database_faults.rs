use futures::future::join_all;
use serde_json::json;

use crate::{
    door::{Depot, seven_crates},
    harness::{TestApp, answer_of, eventually, message, message_with},
};

/// SQLite's disk fills up; PostgreSQL goes away.
async fn set_broken(depot: &Depot, broken: bool) {
    if depot.app.store.postgres_url().is_some() {
        return depot.app.store.let_postgres_be_reached(!broken).await;
    }
    let pages = if broken { 1 } else { 1 << 30 };
    depot.app.app.limit_sqlite_pages(pages).await.unwrap();
}

/// Makes the database refuse a `write` of a task that meets `condition`, which begins with a column. Returns the SQL that ends it.
async fn refuse_tasks(app: &TestApp, write: &str, condition: &str) -> &'static str {
    if app.store.postgres_url().is_some() {
        app.sql.run(&format!("ALTER TABLE tasks ADD CONSTRAINT bad CHECK (NOT ({condition}))")).await;
        return "ALTER TABLE tasks DROP CONSTRAINT bad";
    }
    let abort = "BEGIN SELECT RAISE(ABORT, 'bad'); END";
    app.sql.run(&format!("CREATE TRIGGER bad BEFORE {write} ON tasks WHEN new.{condition} {abort}")).await;
    "DROP TRIGGER bad"
}

#[tokio::test]
async fn with_the_database_broken_nothing_is_acknowledged_and_the_server_recovers_by_itself() {
    let depot = Depot::open().await;
    let (alder, link) = (&depot.alder, depot.owner.issue_link(&depot.agent).await);
    depot.app.get(&link).await.ok();
    let before = alder.ask("bolts?").await;

    set_broken(&depot, true).await;
    let refused = alder.call("SendStreamingMessage", message(&"bolts ".repeat(50_000))).await;
    assert_eq!((refused.status, refused.header("retry-after")), (503, "5"));
    if depot.app.store.postgres_url().is_some() {
        assert_eq!((depot.app.get(&link).await.status, depot.app.get("/readyz").await.status), (503, 503));
    }
    set_broken(&depot, false).await;

    eventually("it lists", async || alder.call("ListTasks", json!({})).await.status == 200).await;
    assert_eq!(alder.result("ListTasks", json!({"includeArtifacts": true})).await["tasks"], json!([before]));
    eventually("it answers", async || alder.call("SendMessage", message("bolts?")).await.status == 200).await;
}

#[tokio::test]
async fn an_ending_that_cannot_be_stored_is_not_announced_and_is_stored_later() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates().text(&"!".repeat(100_000)));
    let mut stream = depot.alder.stream(message("bolts?")).await;
    let task = stream.task().await;
    stream.piece().await;

    set_broken(&depot, true).await;
    provider.release();
    assert_eq!(stream.rest().await.last().unwrap()["error"]["code"], -32053);
    set_broken(&depot, false).await;

    let read = async || depot.alder.call("GetTask", json!({"id": task["id"]})).await.json()["result"].take();
    eventually("it is stored", async || read().await["status"]["state"] == "TASK_STATE_COMPLETED").await;
    assert_eq!(answer_of(&depot.alder.get(&task).await).len(), "Seven crates".len() + 100_000);
}

#[tokio::test]
async fn a_task_whose_commit_only_seemed_to_fail_is_not_left_working_or_charged_for_a_call() {
    let depot = Depot::open().await;
    let orphan = depot.alder.ask("nuts?").await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let running = depot.alder.start(message("bolts?")).await;

    // As such a commit leaves it: working on this replica, which runs no turn for it.
    let ours = "(SELECT replica_id FROM tasks WHERE replica_id IS NOT NULL)";
    let lose = format!("UPDATE tasks SET state = 'working', replica_id = {ours}, updated_at = updated_at - 60000");
    let reserve = "INSERT INTO reservations SELECT id, caller_id, tokens, call_input_tokens, call_output_tokens, \
        call_cost, 0, 0, 0, made_at - 60000, NULL FROM reservations, tasks WHERE id <> task_id";
    provider.until_open(1).await;
    depot.app.sql.run(reserve).await;
    depot.app.sql.run(&lose).await;

    let state = async |task| depot.alder.get(task).await["status"]["state"].take();
    eventually("it fails", async || state(&orphan).await == "TASK_STATE_FAILED").await;
    assert_eq!(state(&running).await, "TASK_STATE_WORKING");
    let charged = depot.app.sql.count("usage WHERE input_tokens + output_tokens > 0").await;
    assert_eq!((depot.app.sql.count("reservations").await, charged), (1, 0));
    provider.release();
}

#[tokio::test]
async fn one_bad_write_does_not_fail_the_others_in_its_commit() {
    let Depot { app, owner, partner, alder, .. } = Depot::open().await;
    owner.update_partner(&partner, json!({"concurrent_tasks": 100})).await;
    refuse_tasks(&app, "INSERT", "context_id = 'bad'").await;
    let threads = ["good", "good", "bad"].repeat(10);

    let sends =
        threads.iter().map(|thread| alder.call("SendMessage", message_with("bolts?", json!({"contextId": thread}))));

    for (thread, reply) in threads.iter().zip(join_all(sends).await) {
        assert_eq!(reply.json()["error"].is_null(), *thread == "good", "{}", reply.text());
    }
    assert_eq!(alder.result("ListTasks", json!({})).await["totalSize"], 20);
}

#[tokio::test]
async fn a_wrong_query_is_an_internal_error_and_not_an_outage() {
    let Depot { app, owner, alder, .. } = Depot::open().await;
    alder.ask("bolts?").await;
    app.sql.run("ALTER TABLE tasks RENAME TO elsewhere").await;
    app.sql.run("ALTER TABLE skills RENAME TO nowhere").await;

    let (listed, sent) = (owner.get("/skills").await, alder.call("SendMessage", message("nuts?")).await);

    assert_eq!((listed.status, listed.header("retry-after")), (500, ""));
    assert_eq!((&sent.json()["error"]["code"], sent.header("retry-after")), (&json!(-32603), ""));
}

#[tokio::test]
async fn an_answer_that_the_database_refuses_fails_its_task_once_and_is_still_charged() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    refuse_tasks(&depot.app, "UPDATE", "state = 'completed'").await;
    provider.will(seven_crates());
    provider.release();

    let task = depot.alder.ask("bolts?").await;

    assert_eq!(task["status"]["state"], "TASK_STATE_FAILED");
    let stored = depot.owner.get(&format!("/tasks/{}", task["id"].as_str().unwrap())).await.ok();
    assert_eq!(stored["cause"], "The answer could not be stored. The server's log has the cause.");
    assert!(stored["output_tokens"].as_i64().unwrap() > 0);
}

#[tokio::test]
async fn a_call_whose_ending_cannot_be_stored_at_all_is_charged_when_its_task_is_recovered() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    let allow_endings = refuse_tasks(&depot.app, "UPDATE", "state <> 'working'").await;
    provider.will(seven_crates());
    provider.release();
    assert_eq!(depot.alder.call("SendMessage", message("bolts?")).await.json()["error"]["code"], -32603);

    depot.app.sql.run(allow_endings).await;
    depot.app.sql.run("UPDATE tasks SET updated_at = updated_at - 60000").await;

    eventually("it is recovered", async || depot.app.sql.count("reservations").await == 0).await;
    let usage = depot.owner.get(&format!("{}/usage", depot.partner.path())).await.ok();
    assert!(usage["input_tokens"].as_i64().unwrap() > 0, "{usage}");
}
