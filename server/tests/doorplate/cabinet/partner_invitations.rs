//! A one-time link in place of a key.

use serde_json::{Value, json};
use types::TeamId;

use super::{Browser, shown_once};
use crate::{
    door::Depot,
    harness::{Reply, message},
};

fn url_of(issued: &Value) -> &str {
    issued["invitation_url"].as_str().unwrap()
}

async fn accept(depot: &Depot, issued: &Value) -> Reply {
    let token = url_of(issued).split_once("?token=").unwrap().1;
    Browser::stranger(&depot.app, TeamId::NIL).call("partner/accept", &[("token", token)]).await
}

async fn invite(depot: &Depot, body: Value) -> Value {
    depot.owner.post(&format!("{}/invitation", depot.partner.path()), body).await.ok()
}

async fn status_at_the_door(depot: &Depot, key: &str) -> u16 {
    depot.alder.with_key(key).call("SendMessage", message("bolts?")).await.status
}

#[tokio::test]
async fn an_invited_partner_gets_a_key_that_the_team_never_sees() {
    let depot = Depot::open().await;
    let new = json!({"name": "Birch", "agents": [depot.agent.id], "invite": true});
    let created = depot.owner.post("/partners", new).await.ok();
    assert_eq!((&created["key"], &created["has_key"]), (&Value::Null, &json!(false)));
    for _ in 0..3 {
        let scanned = depot.app.get(url_of(&created)).await;
        assert!(scanned.status == 200 && scanned.header("set-cookie").is_empty());
        assert!(!["Birch", "Logistics", "Depot"].iter().any(|name| scanned.text().contains(name)));
    }

    let accepted = accept(&depot, &created).await;

    let key = shown_once(&accepted);
    assert_eq!(status_at_the_door(&depot, &key).await, 200);
    let browser = Browser::stranger(&depot.app, TeamId::NIL).with_cookie_of(&accepted);
    assert!(browser.get("/partner").await.text().contains("Depot"));
    assert_eq!((accept(&depot, &created).await.status, depot.app.get(url_of(&created)).await.status), (404, 404));

    let after = depot.owner.get(&format!("/partners/{}", created["id"].as_str().unwrap())).await.ok();
    assert_eq!((&after["has_key"], &after["invitation_expires_at"]), (&json!(true), &Value::Null));
    let line = depot.owner.items("/audit").await.remove(0);
    assert_eq!([&line["action"], &line["actor"], &line["via"]], ["partner.invitation_used", "Birch", "partner"]);
    for table in ["audit", "partners", "partner_sessions"] {
        assert!(!depot.app.sql.text_of(table).await.contains(key.rsplit('.').next().unwrap()), "{table}");
    }
}

#[tokio::test]
async fn of_many_who_press_the_button_at_once_one_gets_a_key() {
    let depot = Depot::open().await;
    let issued = invite(&depot, json!({})).await;

    let replies = futures::future::join_all((0..6).map(|_| accept(&depot, &issued))).await;

    let keys = Vec::from_iter(replies.iter().filter(|reply| reply.status == 200).map(shown_once));
    assert_eq!(keys.len(), 1);
    assert_eq!(status_at_the_door(&depot, &keys[0]).await, 200);
}

#[tokio::test]
async fn the_present_key_works_until_the_invitation_is_used_and_then_for_its_overlap() {
    let depot = Depot::open().await;
    let first = invite(&depot, json!({"overlap_seconds": 3_600})).await;
    assert_eq!(status_at_the_door(&depot, &depot.partner.key).await, 200);

    let second_key = shown_once(&accept(&depot, &first).await);
    assert_eq!(status_at_the_door(&depot, &depot.partner.key).await, 200);

    accept(&depot, &invite(&depot, json!({})).await).await.ok();
    assert_eq!(
        [status_at_the_door(&depot, &depot.partner.key).await, status_at_the_door(&depot, &second_key).await],
        [401; 2]
    );
}

#[tokio::test]
async fn an_invitation_that_is_replaced_withdrawn_expired_or_overtaken_reads_like_a_made_up_one() {
    let depot = Depot::open().await;
    let (owner, path) = (&depot.owner, depot.partner.path());
    let refusal = accept(&depot, &json!({"invitation_url": "?token=made-up"})).await;
    assert_eq!(refusal.status, 404);

    let (replaced, withdrawn) = (invite(&depot, json!({})).await, invite(&depot, json!({})).await);
    assert_eq!(accept(&depot, &replaced).await, refusal);
    assert_eq!(accept(&depot, &json!({"invitation_url": format!("{}x", url_of(&withdrawn))})).await, refusal);
    owner.delete(&format!("{path}/invitation")).await.ok();
    assert_eq!(accept(&depot, &withdrawn).await, refusal);
    owner.delete(&format!("{path}/invitation")).await.refused(404);

    let expired = invite(&depot, json!({})).await;
    depot.app.sql.run("UPDATE partner_invitations SET expires_at = 1").await;
    assert_eq!(accept(&depot, &expired).await, refusal);
    assert_eq!(status_at_the_door(&depot, &depot.partner.key).await, 200);

    let overtaken = invite(&depot, json!({})).await;
    owner.post(&format!("{path}/rotate"), json!({})).await.ok();
    assert_eq!(accept(&depot, &overtaken).await, refusal);

    let of_revoked = invite(&depot, json!({})).await;
    owner.revoke_partner(&depot.partner).await;
    assert_eq!(accept(&depot, &of_revoked).await, refusal);
    owner.post(&format!("{path}/invitation"), json!({})).await.refused(409);
}

#[tokio::test]
async fn neither_a_pause_nor_the_holder_of_the_present_key_uses_an_invitation_up() {
    let depot = Depot::open().await;
    let issued = invite(&depot, json!({})).await;
    let thief = Browser::of_partner(&depot.app, &depot.partner.key).await;
    let stolen = shown_once(&thief.call("partner/rotate", &[("overlap_seconds", "3600")]).await);
    depot.owner.update_partner(&depot.partner, json!({"paused": true})).await;
    assert_eq!(accept(&depot, &issued).await.status, 404);
    depot.owner.update_partner(&depot.partner, json!({"paused": false})).await;

    accept(&depot, &issued).await.ok();

    assert_eq!(
        [status_at_the_door(&depot, &stolen).await, status_at_the_door(&depot, &depot.partner.key).await],
        [401; 2]
    );
}
