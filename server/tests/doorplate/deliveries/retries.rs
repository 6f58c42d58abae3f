use serde_json::json;

use super::{states, with_push};
use crate::{
    door::Depot,
    harness::{Receiver, eventually, message, message_with},
    passing::puppet::{Play, artifact, done, status, text},
};

const DAY_MILLIS: i64 = 86_400_000;

impl Depot {
    async fn age_deliveries(&self, days: i64) {
        self.app.sql.run(&format!("UPDATE deliveries SET created_at = created_at - {}", days * DAY_MILLIS)).await;
    }
}

#[tokio::test]
async fn a_receiver_that_was_down_for_a_day_and_across_a_restart_gets_each_state_in_order() {
    let (mut depot, receiver) = Depot::pushing().await;
    let puppet = depot.puppet().await;
    puppet.will(Play::Stream(vec![status("input-required", text("Which size?"))]));
    puppet.will(Play::Stream(vec![artifact("a", text("Seven.")), done()]));
    receiver.answer_with(503);
    let task = depot.ask_for_push(&receiver).await;
    depot.alder.send(message_with("M8", json!({"taskId": task["id"]}))).await;

    depot.age_deliveries(1).await;
    let tried = receiver.posts().len();
    eventually("it is tried again", async || receiver.posts().len() > tried).await;
    depot.app.stop().await;
    assert!(states(&receiver.posts()).iter().all(|state| *state == "INPUT_REQUIRED"));
    depot.app.sql.run("UPDATE deliveries SET due_at = 0").await;
    receiver.answer_with(200);
    depot.app.restart().await;

    let posts = receiver.taken(2).await;
    assert_eq!(states(&posts), ["INPUT_REQUIRED", "COMPLETED"]);
    assert_eq!(posts[0].id(), receiver.posts()[0].id());
    // The task has moved on since its question, and the answer belongs to the later state.
    assert_eq!(
        (&posts[0].json["task"]["metadata"]["abridged"], &posts[1].json["task"]),
        (&json!(true), &depot.alder.get(&task).await)
    );
}

#[tokio::test]
async fn a_delivery_is_given_up_after_three_days_or_at_a_410() {
    let (depot, receiver) = Depot::pushing().await;
    receiver.answer_with(410);
    let gone = depot.ask_for_push(&receiver).await;
    assert_eq!(depot.delivery_in("failed", &gone).await["attempts"].as_array().unwrap().len(), 1);

    receiver.answer_with(500);
    let task = depot.ask_for_push(&receiver).await;
    assert_eq!(depot.first_attempt(&task).await["status"], 500);
    assert_eq!(depot.deliveries(&task).await[0]["state"], "waiting");
    depot.age_deliveries(3).await;
    depot.delivery_in("failed", &task).await;
}

#[tokio::test]
async fn a_silent_receiver_with_a_backlog_holds_up_no_other() {
    let ((depot, silent), quick) = (Depot::pushing().await, Receiver::start().await);
    let patch = json!({"push_origins": [silent.origin, quick.origin], "messages_per_minute": 10_000});
    depot.owner.update_partner(&depot.partner, patch).await;
    silent.stall();
    for _ in 0..70 {
        depot.ask_for_push(&silent).await;
    }

    depot.ask_for_push(&quick).await;

    quick.taken(1).await;
    let untried = "SELECT count(*) FROM deliveries WHERE attempts = 0";
    assert!(depot.app.sql.one::<i64>(untried).await > 0, "the backlog went first");
}

#[tokio::test]
async fn replicas_share_the_queue_and_send_nothing_twice() {
    let (depot, receiver) = Depot::pushing().await;
    let replica = depot.app.replica().await;

    for caller in [depot.alder.clone(), depot.alder.on(&replica)].iter().cycle().take(20) {
        caller.send(with_push(message("bolts?"), &receiver.origin)).await;
    }

    let waiting = "SELECT count(*) FROM deliveries WHERE state <> 'delivered'";
    eventually("all are delivered", async || depot.app.sql.one::<i64>(waiting).await == 0).await;
    assert_eq!((receiver.taken(20).await.len(), receiver.posts().len()), (20, 20));
}

#[tokio::test]
async fn a_partner_whose_queue_is_full_can_send_but_not_ask_for_more_notifications() {
    let (depot, receiver) = Depot::pushing().await;
    let (task, sql) = (depot.ask_for_push(&receiver).await, &depot.app.sql);
    depot.delivery_in("delivered", &task).await;
    let id = if depot.app.store.postgres_url().is_some() { "gen_random_uuid()" } else { "randomblob(16)" };
    sql.run(&format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 10000) \
         INSERT INTO deliveries (id, team_id, owner_id, receiver_id, place, origin, task_id, event, happened_at, state, \
         attempts, due_at, created_at) SELECT {id}, team_id, owner_id, receiver_id, n, origin, task_id, event, \
         happened_at, 'waiting', 0, created_at + 3600000, created_at FROM deliveries, copies"
    ))
    .await;

    let refusal = depot.alder.call("SendMessage", with_push(message("bolts?"), &receiver.origin)).await;

    assert!(refusal.status == 429 && refusal.text().contains("push notifications"), "{refusal:?}");
    depot.alder.ask("bolts?").await;
}
