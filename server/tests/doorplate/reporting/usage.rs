use serde_json::{Value, json};
use types::AgentId;

use super::{Desk, each, pages};
use crate::harness::Script;

fn figures(totals: &Value) -> [i64; 5] {
    ["tasks", "failures", "input_tokens", "output_tokens", "cost"].map(|name| totals[name].as_i64().unwrap())
}

#[tokio::test]
async fn use_adds_up_by_partner_agent_and_day() {
    let (Desk { app, owner, agent, partner, caller }, provider) = Desk::with_model().await;
    let yard = owner.create_agent("Yard").await;
    owner.publish(&yard).await;
    let rail = owner.create_partner("Rail", &[&agent, &yard]).await;
    owner.create_partner("Idle", &[&agent]).await;
    for tokens in [(1_000, 100), (100, 20), (10, 2), (1, 1)] {
        provider.will(Script::says("Twelve.").usage(tokens.0, tokens.1));
    }
    provider.will(Script::refuses(400, "no"));
    caller.ask("Long ago?").await;
    app.sql.run("UPDATE usage SET day = day - 40 * CAST(86400000 AS bigint)").await;
    caller.ask("Bolts?").await;
    app.caller(&agent, &rail).ask("Nuts?").await;
    owner.post(&agent.at("chat"), json!({"text": "Washers?"})).await.ok();
    caller.ask("Screws?").await;
    app.caller(&yard, &rail).ask("Space?").await;
    let totals = async |query: String| figures(&owner.get(&format!("/usage?{query}")).await.ok()["totals"]);

    let month = owner.get(&format!("{}/usage", partner.path())).await.ok();
    assert_eq!((figures(&month), &month["monthly_tokens"]), ([2, 1, 100, 20, 400], &json!(5_000_000)));
    assert!(month["mean_latency_millis"].is_i64());
    assert_eq!(totals(format!("partner={}&days=60", partner.id)).await, [3, 1, 1_100, 120, 3_400]);
    assert_eq!(totals(format!("agent={}", agent.id)).await, [4, 1, 111, 23, 452]);
    assert_eq!(totals(format!("agent={}&partner={}", agent.id, rail.id)).await, [1, 0, 10, 2, 40]);

    let team = owner.get("/usage?days=60").await.ok();
    let days = team["days"].as_array().unwrap();
    assert_eq!((days.len(), &team["totals"]["tasks"]), (60, &json!(6)));
    assert_eq!([&days[19]["tasks"], &days[20]["tasks"], &days[59]["tasks"]], [1, 0, 5]);
    assert!(days[20]["mean_latency_millis"].is_null());

    let shares = async |address: String| {
        let shares = pages(&owner, &format!("{address}&limit=1")).await.concat();
        json!([each(&shares, "name"), each(&shares, "tasks")])
    };
    assert_eq!(shares("/usage/partners?".into()).await, json!([["Rail", "Freight"], [2, 2]]));
    assert_eq!(shares(format!("/usage/partners?agent={}", yard.id)).await, json!([["Rail"], [1]]));
    assert_eq!(shares("/usage/agents?".into()).await, json!([["Yard", "Depot"], [1, 4]]));
    assert_eq!(shares(format!("/usage/agents?partner={}", partner.id)).await, json!([["Depot"], [2]]));
}

#[tokio::test]
async fn a_team_sees_only_its_own_use_over_a_sane_period() {
    let Desk { app, owner, agent, partner, caller } = Desk::open().await;
    caller.ask("Bolts?").await;
    let outsider = app.other_team().await;

    assert_eq!(outsider.get("/usage").await.ok()["totals"]["tasks"], 0);
    assert_eq!(outsider.get("/usage.csv").await.text().lines().count(), 1);
    for report in ["/usage", "/usage/partners", "/usage/agents", "/usage.csv"] {
        outsider.get(&format!("{report}?partner={}", partner.id)).await.refused(404);
        outsider.get(&format!("{report}?agent={}", agent.id)).await.refused(404);
        for days in [0, 367] {
            assert_eq!(owner.get(&format!("{report}?days={days}")).await.refused(422)["field"], "days");
        }
    }
    assert!(outsider.items("/usage/agents").await.is_empty() && outsider.items("/usage/partners").await.is_empty());
}

#[tokio::test]
async fn in_the_csv_names_stay_text_and_figures_are_numbers() {
    let (Desk { owner, agent, partner, caller, app: _app }, provider) = Desk::with_model().await;
    owner.update_partner(&partner, json!({"name": "=SUM(1,\"2\")"})).await;
    owner.update_agent(&agent, json!({"name": "Dépôt 📦"})).await;
    provider.will(Script::says("Twelve.").usage(1_000_000, 20));
    caller.ask("Bolts?").await;

    let file = owner.get("/usage.csv").await;

    assert_eq!(file.header("content-type"), "text/csv; charset=utf-8");
    let lines: Vec<_> = file.text().split_terminator("\r\n").collect();
    assert!(
        lines.len() == 2 && lines[0].starts_with("\u{feff}day,partner_id,partner,agent_id,agent,tasks,"),
        "{lines:?}"
    );
    let expected = format!(",{},\"'=SUM(1,\"\"2\"\")\",{},Dépôt 📦,1,0,1000000,20,0,2.000200,", partner.id, agent.id);
    assert!(lines[1].contains(&expected), "{}", lines[1]);
}

#[tokio::test]
async fn a_long_csv_has_every_line_once() {
    let Desk { app, owner, agent, caller, .. } = Desk::open().await;
    caller.ask("Bolts?").await;
    let figures = "tasks, failures, input_tokens, output_tokens, estimated_tokens, cost, turns, turn_millis";
    let copy = format!(
        "INSERT INTO usage (team_id, caller_id, agent_id, day, {figures}) \
         SELECT team_id, caller_id, $1, day - $2, {figures} FROM usage WHERE agent_id = $3"
    );
    app.sql.run("BEGIN").await;
    for n in 0..1_500_i64 {
        app.sql.run_with(&copy, vec![AgentId::generate().into(), (n % 7 * 86_400_000).into(), agent.id.into()]).await;
    }
    app.sql.run("COMMIT").await;

    let file = owner.get("/usage.csv").await;

    assert_eq!(file.text().lines().count(), 1_502);
    assert_eq!(file.text().lines().collect::<std::collections::HashSet<_>>().len(), 1_502);
}
