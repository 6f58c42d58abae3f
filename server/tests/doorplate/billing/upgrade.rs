use serde_json::json;
use types::Timestamp;

use crate::{door::Depot, harness::message};

const BEFORE_TASK_LIMITS: &str = "ALTER TABLE partners DROP COLUMN reference; \
    ALTER TABLE partners DROP COLUMN monthly_tasks; \
    ALTER TABLE agents DROP COLUMN task_price; \
    ALTER TABLE meters DROP COLUMN month_tasks; \
    DELETE FROM seaql_migrations WHERE version = 'm0004_task_limits'";

#[tokio::test]
async fn a_partner_from_before_the_cap_has_none_and_starts_from_the_months_real_count() {
    let mut depot = Depot::open().await;
    depot.alder.ask("last month?").await;
    let last_month = Timestamp(Timestamp::now().month().0 - 1).day();
    depot.app.sql.run_with("UPDATE usage SET day = $1", vec![last_month.into()]).await;
    let yard = depot.owner.create_agent("Yard").await;
    depot.owner.publish(&yard).await;
    depot.owner.update_partner(&depot.partner, json!({"agents": [depot.agent.id, yard.id]})).await;
    for caller in [depot.alder.clone(), depot.app.caller(&yard, &depot.partner), depot.birch().await] {
        caller.ask("bolts?").await;
    }
    depot.app.stop().await;
    depot.app.sql.run(BEFORE_TASK_LIMITS).await;

    depot.app.restart().await;

    assert!(depot.owner.get(&depot.partner.path()).await.ok()["monthly_tasks"].is_null());
    depot.owner.update_partner(&depot.partner, json!({"monthly_tasks": 3})).await;
    depot.alder.ask("nuts?").await;
    assert_eq!(depot.alder.call("SendMessage", message("screws?")).await.status, 429);
}
