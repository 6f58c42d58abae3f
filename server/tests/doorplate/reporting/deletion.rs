use domain::{reports::conversations::retention, tasks::Tasks};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;
use types::Timestamp;

use super::{Desk, conversation_of, each, path_of, text};
use crate::{
    door::Depot,
    harness::{Script, Store, TestApp, eventually, final_state, message, message_with},
};

async fn stored_tasks(desk: &Desk) -> i64 {
    desk.app.sql.count("tasks").await
}

#[tokio::test]
async fn erasing_ends_what_runs_deletes_the_rest_and_keeps_the_spend() {
    let (desk, provider) = Desk::with_model().await;
    let Desk { app, owner, agent, partner, caller } = &desk;
    let replica = app.replica().await;
    provider
        .will(Script::says("Twelve.").usage(100, 20))
        .will(Script::says("Some."))
        .will(Script::says("Nine ").hold());
    let done = caller.ask("Bolts?").await;
    desk.multiply(&done, 450).await;
    let others = app.caller(agent, &owner.create_partner("Rail", &[agent]).await).ask("Nuts?").await;
    let mut running = replica.caller(agent, partner).stream(message("Washers?")).await;
    running.piece().await;

    owner.read_only().await.delete(&conversation_of(&done)).await.refused(403);
    assert_eq!(owner.delete(&conversation_of(&done)).await.status, 204);

    assert_eq!(final_state(&running.rest().await), "TASK_STATE_CANCELED");
    provider.until_open(0).await;
    assert_eq!(stored_tasks(&desk).await, 1);
    owner.get(&path_of(&others)).await.ok();
    owner.get(&conversation_of(&done)).await.refused(404);
    assert_eq!(each(&owner.items("/conversations").await, "partner_name"), json!(["Rail"]));
    assert_eq!(caller.error_code("GetTask", json!({"id": done["id"]})).await, -32001);
    assert_eq!(owner.items("/audit").await[0]["subject"], "Freight with Depot");
    let spend = owner.get(&format!("/usage?partner={}&agent={}", partner.id, agent.id)).await.ok()["totals"].take();
    assert!(spend["tasks"] == 2 && spend["input_tokens"].as_i64() >= Some(100), "{spend}");

    caller.ask("Bolts?").await;
    assert_eq!(owner.get(&conversation_of(&done)).await.ok()["tasks"], 1);
}

#[tokio::test]
async fn erasing_a_thread_spares_the_others() {
    let desk = Desk::open().await;
    let Desk { owner, caller, .. } = &desk;
    let (erased, kept) = (caller.ask("Bolts?").await, caller.ask("Nuts?").await);
    caller.send(message_with("More?", json!({"contextId": erased["contextId"]}))).await;
    let thread = |thread: &str| format!("{}?thread={thread}", conversation_of(&kept));

    assert_eq!(owner.delete(&thread("")).await.refused(422)["field"], "thread");
    owner.delete(&thread("unknown")).await.refused(404);
    owner.delete(&thread(text(&erased["contextId"]))).await.ok();

    assert_eq!(each(&owner.items(&format!("{}/tasks", conversation_of(&kept))).await, "id"), json!([kept["id"]]));
    assert_eq!(owner.get(&conversation_of(&kept)).await.ok()["tasks"], 1);
    let entry = owner.items("/audit").await.remove(0);
    assert_eq!((&entry["action"], &entry["detail"]), (&json!("conversation.thread_erased"), &json!("tasks: 2")));
}

#[tokio::test]
async fn a_cancelled_task_tells_the_team_by_whom_and_the_caller_nothing() {
    let (desk, provider) = Desk::with_model().await;
    let Desk { owner, caller, .. } = &desk;
    provider.will(Script::new().hold()).will(Script::new().hold());
    let (first, second) = (caller.start(message("Bolts?")).await, caller.start(message("Nuts?")).await);
    provider.until_open(2).await;

    caller.result("CancelTask", json!({"id": first["id"]})).await;
    let canceled = owner.post(&format!("{}/cancel", path_of(&second)), json!({})).await.ok();

    assert_eq!(owner.get(&path_of(&first)).await.ok()["cause"], "Cancelled by the caller.");
    assert_eq!(canceled["cause"], "Cancelled by owner@example.com.");
    assert!(!caller.get(&second).await.to_string().contains("owner@example.com"));
}

#[tokio::test]
async fn an_erasure_that_was_cut_short_is_finished_and_spares_later_tasks() {
    let desk = Desk::open().await;
    let early = desk.caller.ask("Bolts?").await;
    let asked_at = Timestamp::now();
    eventually("time has passed", async || Timestamp::now() > asked_at).await;
    let late = desk.caller.ask("Nuts?").await;

    let conversation: types::ConversationId = text(&early["metadata"]["conversationId"]).parse().unwrap();
    let unfinished = "INSERT INTO erasures (conversation_id, thread, asked_at) VALUES ($1, '', $2)";
    desk.app.sql.run_with(unfinished, vec![conversation.into(), asked_at.into()]).await;
    desk.app.sql.run("DELETE FROM jobs").await;

    eventually("it is finished", async || desk.app.sql.count("erasures").await == 0).await;
    assert_eq!(each(&desk.owner.items(&format!("{}/tasks", conversation_of(&late))).await, "id"), json!([late["id"]]));
}

#[tokio::test]
async fn retention_deletes_only_its_own_teams_old_tasks_that_do_not_run() {
    let (desk, provider) = Desk::with_model().await;
    let Desk { app, owner, caller, .. } = &desk;
    let keeper = app.other_team().await;
    let archive = keeper.create_agent("Archive").await;
    keeper.publish(&archive).await;
    let kept = app.caller(&archive, &keeper.create_partner("Rail", &[&archive]).await).ask("Nuts?").await;
    let old = caller.ask("Bolts?").await;
    desk.multiply(&old, 450).await;
    provider.will(Script::new().hold().text("Nine."));
    let running = caller.start(message("Washers?")).await;
    provider.until_open(1).await;
    app.sql.run("UPDATE tasks SET updated_at = updated_at - 8 * 86400000").await;
    let recent = caller.ask("Screws?").await;

    owner.patch("/team", json!({"retention_days": 7})).await.ok();
    app.sql.run("DELETE FROM jobs").await;

    eventually("the old tasks are gone", async || stored_tasks(&desk).await == 3).await;
    let left = owner.items(&format!("{}/tasks", conversation_of(&old))).await;
    assert_eq!(each(&left, "id"), json!([recent["id"], running["id"]]));
    assert_eq!(owner.get(&conversation_of(&old)).await.ok()["tasks"], 2);
    assert_eq!(owner.get("/usage").await.ok()["totals"]["tasks"], 3);
    keeper.get(&path_of(&kept)).await.ok();
    provider.release();
}

#[tokio::test]
async fn retention_spares_a_task_that_is_resumed_while_it_deletes() {
    let desk = Desk::open().await;
    let Desk { app, owner, caller, .. } = &desk;
    let (resumed, _) = (caller.ask("Bolts?").await, caller.ask("Nuts?").await);
    app.sql.run("DELETE FROM jobs; INSERT INTO jobs (name, due_at) VALUES ('retention', 99999999999999)").await;
    owner.patch("/team", json!({"retention_days": 7})).await.ok();
    app.sql.run("UPDATE tasks SET state = 'input_required', updated_at = updated_at - 8 * 86400000").await;
    let resume =
        "UPDATE tasks SET state = 'working', updated_at = updated_at + 8 * 86400000 WHERE history LIKE '%Bolts%'";

    app.sql.overtake(resume, retention::enforce(Tasks::clone(&app.app))).await.unwrap();

    assert_eq!(each(&owner.items(&format!("{}/tasks", conversation_of(&resumed))).await, "id"), json!([resumed["id"]]));
    assert_eq!(owner.get(&conversation_of(&resumed)).await.ok()["tasks"], 1);
}

fn is_on_disk(app: &TestApp, text: &str) -> bool {
    // Another process reads, since closing one of SQLite's files would drop the locks of this one.
    let search = std::process::Command::new("grep").args(["-rqF", text]).arg(app.data_dir()).status().unwrap();
    assert!(matches!(search.code(), Some(0 | 1)), "{search}");
    search.success()
}

#[tokio::test]
async fn erasing_beside_a_backup_says_so_lets_sends_through_and_overwrites_the_text_afterwards() {
    for restarts in [false, true] {
        let Depot { mut app, owner, alder, .. } = Depot::on(TestApp::on(Store::sqlite(), &[]).await).await;
        let erased = alder.ask("The vault's code is tangerine.").await;
        let reader = app.store.connect().await;
        let backup = reader.0.begin().await.unwrap();
        backup.execute_unprepared("SELECT count(*) FROM tasks").await.unwrap();

        assert_eq!(owner.delete(&conversation_of(&erased)).await.status, 202);
        assert_eq!(alder.error_code("GetTask", json!({"id": erased["id"]})).await, -32001);
        assert_eq!(alder.ask("Bolts?").await["status"]["state"], "TASK_STATE_COMPLETED");
        assert!(is_on_disk(&app, "tangerine"));

        if restarts {
            app.restart().await;
        }
        backup.commit().await.unwrap();
        eventually("the text is overwritten", async || !is_on_disk(&app, "tangerine")).await;
    }
}
