use serde_json::json;
use types::Timestamp;

use crate::{door::Depot, harness::message};

#[tokio::test]
async fn a_clock_that_was_ahead_locks_nobody_out_and_loses_no_count() {
    let mut depot = Depot::open().await;
    depot.owner.update_partner(&depot.partner, json!({"monthly_tasks": 4})).await;
    depot.alder.ask("bolts?").await;
    depot.alder.ask("nuts?").await;
    let (ahead, next_month) = (40 * 86_400 * 1_000_000_000_i64, Timestamp::now().next_month().0);
    let as_that_clock_left_it = format!(
        "UPDATE meters SET rate_debt_until = rate_debt_until + {ahead}, drawn_at = drawn_at + {ahead}, \
         month = {next_month}, month_tasks = 1"
    );
    depot.app.sql.run(&as_that_clock_left_it).await;
    depot.app.restart().await;

    depot.alder.ask("screws?").await;
    depot.alder.ask("pins?").await;

    assert!(depot.alder.call("SendMessage", message("nails?")).await.text().contains("its 4 tasks for the month"));
}
