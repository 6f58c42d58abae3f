use serde_json::json;
use types::team::Role;

use super::{CREATE, with_push};
use crate::{
    door::Depot,
    harness::{Receiver, eventually, message},
};

#[tokio::test]
async fn a_partner_cannot_name_an_address_outside_its_push_origins() {
    let ((depot, saved), other) = (Depot::pushing().await, Receiver::start().await);
    let task = depot.alder.ask("bolts?").await;
    let other_host = other.origin.trim_start_matches("http://");

    for url in [
        other.origin.clone(),
        saved.origin.replace("http:", "https:"),
        saved.origin.replace("127.0.0.1", "localhost"),
        format!("{}@{other_host}", saved.origin),
        saved.origin.replace("//", "//user:password@"),
        format!("blob:{}", saved.origin),
        "nonsense".into(),
    ] {
        assert_eq!(depot.alder.error_code(CREATE, json!({"taskId": task["id"], "url": url})).await, -32602, "{url}");
        assert_eq!(depot.alder.error_code("SendMessage", with_push(message("bolts?"), &url)).await, -32602, "{url}");
    }
    let without_origins = depot.birch().await;
    assert_eq!(without_origins.error_code("SendMessage", with_push(message("bolts?"), &saved.origin)).await, -32602);
    assert_eq!((depot.app.sql.count("tasks").await, depot.app.sql.count("push_configs").await), (1, 0));
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let (depot, receiver) = Depot::pushing().await;
    receiver.answer_with(307);

    let task = depot.ask_for_push(&receiver).await;

    assert_eq!(depot.first_attempt(&task).await["status"], 307);
    assert!(receiver.posts().iter().all(|post| post.path == "/"));
}

#[tokio::test]
async fn a_private_origin_is_called_only_if_the_operator_added_it() {
    let ((depot, operators), members) = (Depot::pushing().await, Receiver::start().await);
    let colleague = depot.app.add_member(&depot.owner, "colleague@example.com", Role::Member).await;
    let origins = [&operators.origin, &members.origin];
    colleague.update_partner(&depot.partner, json!({"push_origins": origins})).await;
    depot.owner.update_partner(&depot.partner, json!({"name": "Renamed", "push_origins": origins})).await;

    let refused = depot.ask_for_push(&members).await;
    depot.ask_for_push(&operators).await;

    assert!(depot.first_attempt(&refused).await["error"].as_str().unwrap().contains("--allow-outbound"));
    operators.taken(1).await;
    assert!(members.posts().is_empty());
}

#[tokio::test]
async fn what_waits_is_dropped_when_the_partner_could_no_longer_ask_for_it() {
    for cause in
        ["revoked", "expired", "no longer has", "switched off", "no longer published", "push origins", "deleted"]
    {
        let (depot, receiver) = Depot::pushing().await;
        let Depot { owner, partner, .. } = &depot;
        receiver.answer_with(503);
        let task = depot.ask_for_push(&receiver).await;

        match cause {
            "revoked" => owner.revoke_partner(partner).await,
            "expired" => depot.app.sql.run("UPDATE partners SET expires_at = 1").await,
            "no longer has" => drop(owner.update_partner(partner, json!({"agents": []})).await),
            "switched off" => depot.switch_push(false).await,
            "no longer published" => owner.unpublish(&depot.agent).await,
            "push origins" => drop(owner.update_partner(partner, json!({"push_origins": []})).await),
            _ => {
                let config = json!({"taskId": task["id"], "id": task["id"]});
                depot.alder.result("DeleteTaskPushNotificationConfig", config).await;
            }
        }

        let dropped = depot.delivery_in("dropped", &task).await;
        let last = dropped["attempts"].as_array().unwrap().last().unwrap();
        assert!(last["error"].as_str().unwrap().contains(cause) && dropped["next_attempt_at"].is_null(), "{dropped}");
    }
}

#[tokio::test]
async fn a_pause_holds_a_notification_back_and_a_rotation_does_not_end_it() {
    let (depot, receiver) = Depot::pushing().await;
    receiver.answer_with(503);
    let task = depot.ask_for_push(&receiver).await;

    depot.owner.update_partner(&depot.partner, json!({"paused": true})).await;
    let is_held = async || depot.deliveries(&task).await[0]["attempts"].to_string().contains("paused");
    eventually("it is held back", is_held).await;
    receiver.answer_with(200);
    depot.owner.post(&format!("{}/rotate", depot.partner.path()), json!({})).await.ok();
    depot.owner.update_partner(&depot.partner, json!({"paused": false})).await;

    assert_eq!(receiver.taken(1).await[0].json["task"]["id"], task["id"]);
}
