use serde_json::{Value, json};

use crate::{
    door::{Depot, seven_crates},
    harness::{TestApp, message},
};

fn conversation_of(task: &Value) -> String {
    format!("/conversations/{}", task["metadata"]["conversationId"].as_str().unwrap())
}

async fn stored_bytes(Depot { owner, partner, .. }: &Depot) -> i64 {
    owner.get(&format!("{}/usage", partner.path())).await.ok()["stored_bytes"].as_i64().unwrap()
}

#[tokio::test]
async fn a_partner_at_its_cap_on_storage_is_refused_until_tasks_are_erased() {
    let depot = Depot::open().await;
    let (alder, long) = (&depot.alder, "bolts ".repeat(100_000));
    depot.owner.update_partner(&depot.partner, json!({"storage_mib": 1})).await;
    alder.ask(&long).await;
    let task = alder.ask(&long).await;

    let refusal = alder.call("SendMessage", message("bolts?")).await;

    assert!(refusal.status == 429 && refusal.text().contains("its 1 MiB of storage"), "{}", refusal.text());
    assert!((1_200_000..1_205_000).contains(&stored_bytes(&depot).await));
    assert_eq!(depot.owner.get("/overview").await.ok()["attention"][0]["kind"], "near_storage_cap");
    assert_eq!(alder.get(&task).await, task);
    depot.birch().await.ask("bolts?").await;

    depot.owner.delete(&conversation_of(&task)).await.ok();
    assert_eq!(stored_bytes(&depot).await, 0);
    alder.ask("bolts?").await;
}

#[tokio::test]
async fn the_count_is_the_sum_over_the_tasks_however_they_end() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates()).will(seven_crates());
    let mut cancelled = alder.stream(message("bolts?")).await;
    let id = cancelled.task().await["id"].take();
    cancelled.piece().await;
    alder.result("CancelTask", json!({"id": id})).await;
    provider.release();
    let task = alder.ask("nuts?").await;

    let counted: i64 = depot
        .app
        .sql
        .one(
            "SELECT CAST(sum(512 + length(history) + length(artifacts)) AS bigint) FROM tasks \
        WHERE conversation_id IN (SELECT id FROM conversations WHERE kind = 'partner')",
        )
        .await;
    assert_eq!(stored_bytes(&depot).await, counted);
    depot.owner.delete(&conversation_of(&task)).await.ok();
    assert_eq!(stored_bytes(&depot).await, 0);
}

#[tokio::test]
async fn on_a_full_disk_messages_stop_and_revoking_and_erasing_still_work() {
    let Depot { mut app, owner, agent, partner, alder } = Depot::on(TestApp::without_accounts(&[]).await).await;
    let task = alder.ask("bolts?").await;
    app.restart_keeping_free(u32::MAX).await;
    // PostgreSQL's disk is not ours to see.
    let when_full = if app.store.postgres_url().is_some() { 200 } else { 503 };

    assert_eq!(alder.call("SendMessage", message("nuts?")).await.status, when_full);
    assert_eq!(app.get("/readyz").await.status, when_full);
    assert_eq!(owner.patch(&agent.path(), json!({"instructions": "x".repeat(100_000)})).await.status, when_full);

    assert_eq!(alder.get(&task).await, task);
    owner.revoke_partner(&partner).await;
    owner.delete(&conversation_of(&task)).await.ok();
    assert_eq!(app.sql.count("tasks").await, 0);
}
