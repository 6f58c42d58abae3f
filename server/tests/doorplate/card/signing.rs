use a2a::signature::SigningKey;
use a2a_client::{
    card::Card,
    verification::{PublicKey, verify},
};
use domain::{App, store::secrets::Vault};
use serde_json::{Value, json};

use super::get_with;
use crate::harness::{Owner, TestApp, eventually};

const JWKS: &str = "/.well-known/jwks.json";

async fn published_keys(app: &TestApp) -> Vec<String> {
    let keys = app.get(JWKS).await.ok();
    keys["keys"].as_array().unwrap().iter().map(|key| key["kid"].as_str().unwrap().into()).collect()
}

/// The published keys under which the card verifies.
async fn signers(app: &TestApp, card: Value) -> Vec<String> {
    let keys = PublicKey::parse_set(&app.get(JWKS).await.body).unwrap();
    verify(&Card::from_json(card).unwrap(), &keys).signers().iter().map(PublicKey::fingerprint).collect()
}

async fn rotate(operator: &Owner, rotation: Value) -> String {
    operator.post("/signing-keys", rotation).await.ok()["fingerprint"].as_str().unwrap().into()
}

async fn states(operator: &Owner) -> Value {
    operator.items("/signing-keys").await.iter().map(|key| key["state"].clone()).collect()
}

#[tokio::test]
async fn open_and_closed_cards_verify_until_someone_edits_them() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Café 📦").await;
    let keys = published_keys(&app).await;
    assert_eq!(signers(&app, owner.card(&agent).await).await, keys);
    owner.publish(&agent).await;
    let card = owner.card(&agent).await;
    assert_eq!(signers(&app, card.clone()).await, keys);

    let renamed = card.to_string().replace("Café", "Cafe");
    let moved = card.to_string().replace(&app.origin, "https://elsewhere.example");
    for edited in [renamed, moved] {
        assert_eq!(signers(&app, edited.parse().unwrap()).await, [""; 0]);
    }
    let set = app.get(JWKS).await;
    assert_eq!((set.header("access-control-allow-origin"), set.header("cache-control")), ("*", "no-cache"));
    assert!(set.ok()["keys"][0].get("d").is_none());
}

#[tokio::test]
async fn an_unchanged_card_is_not_signed_again_and_has_one_etag_everywhere() {
    let (mut app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let link = owner.issue_link(&agent).await;
    let first = app.get(&link).await;

    owner.create_agent("Yard").await;
    owner.update_agent(&agent, json!({"instructions": "Be brief."})).await;

    // No two ECDSA signatures are alike, so equal bytes were signed once.
    assert_eq!(app.get(&link).await, first);
    assert_eq!(app.replica().await.get(&link).await.header("etag"), first.header("etag"));
    app.restart().await;
    assert_eq!(app.get(&link).await.header("etag"), first.header("etag"));
    assert_eq!(signers(&app, first.ok()).await.len(), 1);
}

#[tokio::test]
async fn replicas_that_start_together_make_one_key_and_store_it_sealed() {
    let (app, _owner) = TestApp::with_owner().await;
    app.sql.run("DELETE FROM signing_keys").await;
    let master_key = std::fs::read_to_string(app.data_dir().join("master.key")).unwrap().parse().unwrap();
    let start = async || {
        let db = app.open_db().await;
        let vault = Vault::open(&db, &master_key).await.unwrap();
        App::start(db, vault, app.app.settings.clone()).await.unwrap()
    };

    tokio::join!(start(), start(), start());

    let (kid, sealed): (String, Vec<u8>) = app.sql.one("SELECT kid, sealed FROM signing_keys").await;
    assert_eq!(published_keys(&app).await, [kid]);
    assert!(SigningKey::from_pkcs8(&sealed).is_err());
}

#[tokio::test]
async fn through_an_overlap_both_keys_sign_and_only_the_etag_moves() {
    let (app, operator) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let agent = operator.create_agent("Depot").await;
    let link = operator.issue_link(&agent).await;
    let (before, old) = (replica.get(&link).await, published_keys(&app).await.remove(0));

    let new = rotate(&operator, json!({})).await;

    let during = get_with(&replica, &link, &[("if-none-match", before.header("etag"))]).await;
    assert_eq!(during.ok()["version"], before.ok()["version"]);
    assert_ne!(during.header("etag"), before.header("etag"));
    assert_eq!(signers(&replica, during.ok()).await, [old, new]);
    assert_eq!(states(&operator).await, json!(["current", "overlapping"]));
    assert_eq!(operator.items(&agent.at("card/versions")).await.len(), 1);
}

#[tokio::test]
async fn an_overlap_ends_on_time_with_no_change_to_tell_the_cache() {
    let (app, operator) = TestApp::with_owner().await;
    let link = operator.issue_link(&operator.create_agent("Depot").await).await;
    let new = rotate(&operator, json!({"overlap_seconds": 2})).await;
    let during = app.get(&link).await;

    eventually("the old key is gone", async || published_keys(&app).await == [new.clone()]).await;

    let after = app.get(&link).await;
    assert_eq!(Card::parse(&after.body).unwrap().signer_ids().into_iter().collect::<Vec<_>>(), [&new]);
    assert_eq!(after.header("etag") == during.header("etag"), after.body == during.body);
    assert_eq!(states(&operator).await, json!(["current", "retired"]));
}

#[tokio::test]
async fn a_withdrawn_key_is_gone_at_once_and_cards_stay_signed() {
    let (app, operator) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let link = operator.issue_link(&operator.create_agent("Depot").await).await;
    let (by_first, first) = (replica.get(&link).await.ok(), published_keys(&replica).await.remove(0));
    let second = rotate(&operator, json!({})).await;

    operator.delete(&format!("/signing-keys/{first}")).await.ok();
    assert_eq!(published_keys(&replica).await, [second.as_str()]);
    assert_eq!(signers(&replica, by_first).await, [""; 0]);
    operator.delete(&format!("/signing-keys/{first}")).await.refused(404);

    operator.delete(&format!("/signing-keys/{second}")).await.ok();
    let third = signers(&replica, replica.get(&link).await.ok()).await;
    assert!(third.len() == 1 && ![first, second].contains(&third[0]));
    assert_eq!(states(&operator).await, json!(["current", "withdrawn", "withdrawn"]));
}

#[tokio::test]
async fn only_the_operator_changes_keys_and_only_within_bounds() {
    let (app, operator) = TestApp::with_owner().await;
    let key = format!("/signing-keys/{}", published_keys(&app).await[0]);
    for someone in [app.other_team().await, operator.read_only().await] {
        someone.post("/signing-keys", json!({})).await.refused(403);
        someone.delete(&key).await.refused(403);
    }
    for overlap in [-1, 31_536_001] {
        let refusal = operator.post("/signing-keys", json!({"overlap_seconds": overlap})).await.refused(422);
        assert_eq!(refusal["field"], "overlap_seconds");
    }
    for _ in 0..3 {
        rotate(&operator, json!({})).await;
    }
    operator.post("/signing-keys", json!({})).await.refused(409);
    assert_eq!(published_keys(&app).await.len(), 4);
}

#[tokio::test]
async fn the_command_line_rotates_and_withdraws_beside_a_running_server() {
    let (app, operator) = TestApp::with_owner().await;
    let old = published_keys(&app).await.remove(0);
    let run = async |words: &[&str]| {
        let output = app.admin(words, "").await;
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };

    let new = run(&["rotate-signing-key", "--overlap-hours=24"]).await.trim().to_owned();
    assert_eq!(published_keys(&app).await, [old.as_str(), &new]);
    assert!(run(&["signing-keys"]).await.contains(&format!("{old}  overlapping")));
    run(&["withdraw-signing-key", &old]).await;

    assert_eq!(published_keys(&app).await, [new]);
    let line = &operator.items("/audit").await[0];
    assert_eq!((&line["action"], &line["via"]), (&json!("signing_key.withdrawn"), &json!("cli")));
    let unknown = app.admin(&["withdraw-signing-key", "-unknown"], "").await;
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("no such key"), "{unknown:?}");
}
