use serde_json::json;
use types::Timestamp;

use crate::door::Depot;

#[tokio::test]
async fn a_month_or_a_range_covers_its_first_and_last_day_and_no_other() {
    let depot = Depot::open().await;
    let owner = &depot.owner;
    // A power of two on each day, so that a total says which days are in it.
    for (day, tasks) in [("2024-01-31", 1), ("2024-02-01", 2), ("2024-02-29", 4), ("2024-03-01", 8)] {
        depot.alder.ask("bolts?").await;
        let day: Timestamp = serde_json::from_value(json!(format!("{day}T00:00:00Z"))).unwrap();
        let moved = "UPDATE usage SET day = $1, tasks = $2 WHERE day > $1";
        depot.app.sql.run_with(moved, vec![day.into(), i64::into(tasks)]).await;
    }

    for (period, tasks, days, lines) in [
        ("month=2024-02", 6, 29, 2),
        ("month=2023-12", 0, 31, 0),
        ("from=2024-01-31&to=2024-02-28", 3, 29, 2),
        ("from=2024-02-29&to=2024-02-29", 4, 1, 1),
        ("from=2024-01-01&to=2024-12-31", 15, 366, 4),
    ] {
        let report = owner.get(&format!("/usage?{period}")).await.ok();
        assert_eq!(report["totals"]["tasks"], tasks, "{period}");
        assert_eq!(report["days"].as_array().unwrap().len(), days, "{period}");
        assert_eq!(owner.get(&format!("/overview?{period}")).await.ok()["usage"], report, "{period}");
        for shares in ["partners", "agents"] {
            assert_eq!(owner.items(&format!("/usage/{shares}?{period}")).await[0]["tasks"], tasks, "{period}");
        }
        assert_eq!(owner.get(&format!("/usage.csv?{period}")).await.text().lines().count(), 1 + lines, "{period}");
    }
}

#[tokio::test]
async fn a_contradictory_or_impossible_period_is_refused_by_its_field() {
    let depot = Depot::open().await;

    for (period, field) in [
        ("days=7&month=2027-01", "days"),
        ("days=7&from=2027-01-05&to=2027-01-20", "days"),
        ("month=2027-01&to=2027-01-20", "month"),
        ("month=2027-13", "month"),
        ("month=2027-1", "month"),
        ("month=2027-01-05", "month"),
        ("month=%2B12027-01", "month"),
        ("month=1969-12", "month"),
        ("month=", "month"),
        ("from=2027-01-05", "to"),
        ("to=2027-01-20", "from"),
        ("from=2027-02-29&to=2027-03-01", "from"),
        ("from=2027-01-05&to=soon", "to"),
        ("from=2027-01-20&to=2027-01-19", "to"),
        ("from=2024-01-01&to=2025-01-01", "to"),
    ] {
        for report in ["/usage", "/usage/partners", "/usage/agents", "/usage.csv", "/overview"] {
            assert_eq!(depot.owner.get(&format!("{report}?{period}")).await.refused(422)["field"], field, "{period}");
        }
    }
}
