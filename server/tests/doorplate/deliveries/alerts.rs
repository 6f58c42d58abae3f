use std::time::Duration;

use domain::{reports::alerts, tasks::Tasks};
use serde_json::{Value, json};
use types::Timestamp;

use crate::{
    door::Depot,
    harness::{Receiver, Script, eventually},
};

impl Depot {
    async fn alerting() -> (Self, Receiver) {
        let (depot, receiver) = (Self::open().await, Receiver::start().await);
        depot.owner.put("/alerts/webhook", json!({"url": receiver.at("/hidden-path")})).await.ok();
        (depot, receiver)
    }

    /// The types of all alerts so far, oldest first, once the present state has been looked at.
    async fn alerts(&self) -> Vec<Value> {
        // The first can lose to a check in the background that began earlier.
        for _ in 0..2 {
            alerts::check(Tasks::clone(&self.app.app)).await.unwrap();
        }
        self.owner.items("/alerts").await.into_iter().rev().map(|mut alert| alert["event"].take()).collect()
    }

    async fn expire_key_in(&self, days: u64) {
        let at = Timestamp::now() + Duration::from_secs(days * 86_400);
        self.owner.update_partner(&self.partner, json!({"expires_at": at})).await;
    }
}

#[tokio::test]
async fn what_needs_attention_is_posted_with_a_text_in_which_names_are_no_markup() {
    let (depot, receiver) = Depot::alerting().await;
    depot.owner.update_partner(&depot.partner, json!({"name": "<!channel> & Sons", "monthly_tasks": 1})).await;

    depot.alder.ask("bolts?").await;

    let alert = receiver.taken(1).await.remove(0);
    let url = alert.json["url"].as_str().unwrap();
    assert!(url.ends_with(&format!("/partners/{}/settings", depot.partner.id)), "{url}");
    let text = format!("The partner “&lt;!channel&gt; &amp; Sons” has used 1 of its 1 monthly tasks.\n{url}");
    assert_eq!((&*alert.path, &alert.json["text"]), ("/hidden-path", &json!(text)));
    assert_eq!(alert.json["type"], "partner.near_task_cap");
    assert_eq!(alert.json["data"], depot.owner.get("/overview").await.ok()["attention"][0]);
}

#[tokio::test]
async fn a_cause_has_one_alert_until_it_clears_and_one_that_flaps_has_three_an_hour() {
    let (mut depot, _receiver) = Depot::alerting().await;
    assert_eq!(depot.alerts().await.len(), 0);
    depot.expire_key_in(7).await;
    assert_eq!(depot.alerts().await, ["partner.key_expiring"]);

    depot.expire_key_in(3).await;
    depot.app.restart().await;
    assert_eq!(depot.alerts().await.len(), 1);

    for count in [2, 3, 3] {
        depot.expire_key_in(90).await;
        depot.alerts().await;
        depot.expire_key_in(7).await;
        assert_eq!(depot.alerts().await.len(), count);
    }
    depot.app.sql.run("UPDATE deliveries SET created_at = created_at - 3600000").await;
    assert_eq!(depot.alerts().await.len(), 4);
}

#[tokio::test]
async fn five_failures_in_a_row_are_one_alert_until_the_agent_answers_again() {
    let (depot, _receiver) = Depot::alerting().await;
    let provider = depot.model().await;
    let fail = async |times| {
        for _ in 0..times {
            provider.will(Script::refuses(401, "The key is disabled."));
            assert_eq!(depot.alder.ask("bolts?").await["status"]["state"], "TASK_STATE_FAILED");
        }
    };
    let answer = async || {
        provider.will(Script::says("Seven."));
        depot.alder.ask("bolts?").await;
    };

    fail(4).await;
    answer().await;
    fail(4).await;
    assert_eq!(depot.alerts().await.len(), 0);
    fail(1).await;
    assert_eq!(depot.alerts().await, ["agent.failing"]);
    fail(5).await;
    assert_eq!(depot.alerts().await.len(), 1);

    answer().await;
    depot.alerts().await;
    fail(5).await;
    assert_eq!(depot.alerts().await, ["agent.failing"; 2]);
}

#[tokio::test]
async fn a_team_hears_only_of_its_own() {
    let (depot, receiver) = Depot::alerting().await;
    let other = depot.app.other_team().await;
    let soon = Timestamp::now() + Duration::from_secs(86_400);
    other.post("/partners", json!({"name": "Theirs", "agents": [], "expires_at": soon})).await.ok();

    assert_eq!(depot.alerts().await.len(), 0);
    other.get("/alerts/webhook").await.refused(404);
    assert_eq!(other.put("/alerts/webhook", json!({"url": receiver.origin})).await.refused(422)["field"], "url");
}

#[tokio::test]
async fn the_secret_is_shown_once_and_neither_it_nor_the_address_is_stored_or_audited_in_clear() {
    let (Depot { app, owner, .. }, receiver) = (Depot::open().await, Receiver::start().await);
    let address = json!({"url": receiver.at("/hidden-path")});
    for url in ["", "hooks.example.com", "ftp://hooks.example.com"] {
        owner.put("/alerts/webhook", json!({"url": url})).await.refused(422);
    }

    let first = owner.put("/alerts/webhook", address.clone()).await.ok();
    let again = owner.put("/alerts/webhook", address).await.ok();
    let rotated = owner.post("/alerts/webhook/rotate", json!({})).await.ok();
    owner.post("/alerts/webhook/test", json!({})).await.ok();

    let secret = rotated["secret"].as_str().unwrap().strip_prefix("whsec_").unwrap();
    assert!(first["secret"].is_string() && again["secret"].is_null() && rotated["secret"] != first["secret"]);
    assert_eq!(
        owner.get("/alerts/webhook").await.ok(),
        json!({"origin": receiver.origin, "created_at": first["created_at"]})
    );
    assert_eq!(receiver.taken(1).await[0].json["type"], "webhook.test");
    for table in ["webhooks", "deliveries", "audit"] {
        let stored = app.sql.text_of(table).await;
        assert!(!stored.contains("hidden") && !stored.contains(secret), "{table}");
    }
}

#[tokio::test]
async fn a_waiting_alert_follows_a_new_address_and_is_dropped_with_the_webhook_without_its_pause() {
    let ((depot, broken), mended) = (Depot::alerting().await, Receiver::start().await);
    broken.answer_with(404);
    let waiting_alert = async || {
        let test = depot.owner.post("/alerts/webhook/test", json!({})).await.ok();
        let has_failed = async || depot.owner.items("/alerts").await[0]["attempts"][0]["millis"].is_number();
        eventually("an attempt has failed", has_failed).await;
        depot.app.sql.run("UPDATE deliveries SET due_at = due_at + 1800000").await;
        test
    };
    let test = waiting_alert().await;

    depot.owner.put("/alerts/webhook", json!({"url": mended.origin})).await.ok();
    assert_eq!(json!(mended.taken(1).await[0].id()), test["id"]);

    mended.answer_with(500);
    waiting_alert().await;
    depot.owner.delete("/alerts/webhook").await.ok();
    eventually("it is dropped", async || depot.owner.items("/alerts").await[0]["state"] == "dropped").await;
}
