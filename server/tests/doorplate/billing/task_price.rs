use serde_json::{Value, json};

use super::{fronting, reply_to, this_month};
use crate::{
    door::{Depot, seven_crates},
    harness::{Script, eventually, message},
};

async fn set_price(depot: &Depot, dollars: Value) -> Value {
    depot.owner.update_agent(&depot.agent, json!({"task_price": dollars})).await["task_price"].take()
}

async fn cost_of(depot: &Depot, task: &Value) -> i64 {
    depot.owner.get(&format!("/tasks/{}", task["id"].as_str().unwrap())).await.ok()["cost"].as_i64().unwrap()
}

#[tokio::test]
async fn a_task_keeps_the_price_of_its_time_and_a_retry_is_free() {
    let (depot, params) = (Depot::open().await, message("bolts?"));
    let before = depot.alder.ask("bolts?").await;
    assert_eq!(set_price(&depot, json!(0.25)).await, 0.25);
    let cheap = depot.alder.send(params.clone()).await;
    set_price(&depot, json!(1.1)).await;
    depot.alder.send(params).await;
    let dear = depot.alder.ask("bolts?").await;
    assert!(set_price(&depot, json!(null)).await.is_null());
    let after = depot.alder.ask("bolts?").await;

    for (task, cost) in [(before, 0), (cheap, 250_000), (dear, 1_100_000), (after, 0)] {
        assert_eq!(cost_of(&depot, &task).await, cost);
    }
    assert_eq!(this_month(&depot).await["cost"], 1_350_000);
    assert!(depot.owner.get("/usage.csv").await.text().contains(",1.350000,"));
    assert!(depot.owner.get("/audit").await.text().contains("task price: $0.25 → $1.1"));
}

#[tokio::test]
async fn the_price_is_on_top_of_the_tokens_and_members_chats_are_free_of_it() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(Script::says("Seven.").usage(100, 20));
    set_price(&depot, json!(2)).await;

    let task = depot.alder.ask("bolts?").await;
    for as_partner in [false, true] {
        provider.will(Script::says("Seven.").usage(100, 20));
        depot.owner.post(&depot.agent.at("chat"), json!({"text": "bolts?", "as_partner": as_partner})).await.ok();
    }

    assert_eq!(cost_of(&depot, &task).await, 2_000_400);
    let totals = depot.owner.get("/usage").await.ok()["totals"].take();
    assert_eq!([&totals["tasks"], &totals["cost"]], [3, 2_001_200]);
}

#[tokio::test]
async fn a_task_of_several_turns_is_charged_once_and_a_failed_or_cancelled_one_never() {
    let (depot, _remote) = fronting().await;
    let alder = &depot.alder;
    set_price(&depot, json!(0.5)).await;

    let long = alder.ask("ask me").await;
    alder.send(reply_to(&long, "ask again")).await;
    assert_eq!(cost_of(&depot, &long).await, 0);
    alder.send(reply_to(&long, "North")).await;
    let (failed, waiting, running) =
        (alder.ask("fail now").await, alder.ask("ask me").await, alder.start(message("hang on")).await);
    for task in [&waiting, &running] {
        alder.result("CancelTask", json!({"id": task["id"]})).await;
    }

    for (task, cost) in [(long, 500_000), (failed, 0), (waiting, 0), (running, 0)] {
        assert_eq!(cost_of(&depot, &task).await, cost);
    }
    assert_eq!(this_month(&depot).await["cost"], 500_000);
}

#[tokio::test]
async fn a_cancellation_that_is_stored_before_the_answer_leaves_only_the_tokens_to_pay() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    set_price(&depot, json!(2)).await;
    let task = depot.alder.start(message("bolts?")).await;
    provider.until_open(1).await;

    // As another replica would store it, without this one's turn being told.
    depot.app.sql.run("UPDATE tasks SET state = 'canceled'").await;
    provider.release();
    eventually("the turn is charged", async || this_month(&depot).await["cost"] != 0).await;

    let cost = cost_of(&depot, &task).await;
    assert!((1..2_000_000).contains(&cost), "{cost}");
    assert_eq!(this_month(&depot).await["cost"], cost);
}

#[tokio::test]
async fn a_price_is_from_nothing_to_ten_thousand_dollars_in_millionths() {
    let depot = Depot::open().await;
    let new = |dollars: f64| json!({"name": "Yard", "description": "", "task_price": dollars});

    for dollars in [0.0, 0.000_001, 19.99, 10_000.0] {
        assert_eq!(depot.owner.post("/agents", new(dollars)).await.ok()["task_price"], dollars);
    }
    for dollars in [-0.01, 0.000_000_1, 10_000.01] {
        let created = depot.owner.post("/agents", new(dollars)).await;
        let patched = depot.owner.patch(&depot.agent.path(), json!({"task_price": dollars})).await;
        assert_eq!([&created.refused(422)["field"], &patched.refused(422)["field"]], ["task_price"; 2]);
    }
}
