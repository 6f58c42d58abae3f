//! Endpoints, the team's own agents, and fronting by address.

use serde_json::{Value, json};

use super::{
    add, check, front, path_of,
    remote::{KEY, Remote},
};
use crate::harness::{Owner, TestApp, answer_of};

fn rpc(remote: &Remote) -> String {
    format!("{}/rpc", remote.origin)
}

/// One whose card names the second, as a container's card names its inner port.
async fn misaddressed() -> (Remote, Remote) {
    let (remote, inner) = (Remote::start().await, Remote::start().await);
    remote.edit_card(|card| card["url"] = rpc(&inner).into());
    (remote, inner)
}

async fn try_it(owner: &Owner, counterparty: &Value) -> Value {
    owner.post(&format!("{}/messages", path_of(counterparty)), json!({"text": "bolts?"})).await.ok()["text"].take()
}

#[tokio::test]
async fn an_endpoint_is_called_instead_of_the_cards_until_it_is_removed() {
    let ((_app, owner), (remote, inner)) = (TestApp::with_owner().await, misaddressed().await);
    let added = add(&owner, &remote.link(), KEY).await;
    assert_eq!(added["standing"], "blocked");

    let mended = owner.patch(&path_of(&added), json!({"endpoint": rpc(&remote)})).await.ok();
    assert_eq!((&mended["standing"], &mended["endpoint_override"]), (&json!("trusted"), &json!(rpc(&remote))));
    assert_eq!(try_it(&owner, &added).await, "Seven crates");

    assert_eq!(owner.patch(&path_of(&added), json!({"endpoint": null})).await.ok()["standing"], "blocked");
    assert!(inner.calls("message/stream").is_empty());
}

#[tokio::test]
async fn a_stored_key_does_not_follow_an_endpoint_to_another_origin() {
    let ((app, owner), remote, other) = (TestApp::with_owner().await, Remote::start().await, Remote::start().await);
    let added = add(&owner, &remote.link(), KEY).await;

    let refusal = owner.patch(&path_of(&added), json!({"endpoint": rpc(&other)})).await.refused(422);
    assert!(refusal.to_string().contains("Enter the key again"), "{refusal}");
    remote.edit_card(|card| card["skills"][0]["description"] = format!("See {}/docs", other.origin).into());
    owner.patch(&path_of(&added), json!({"endpoint": rpc(&other), "key": KEY})).await.ok();

    assert_eq!(try_it(&owner, &added).await, "Seven crates");
    assert_eq!((remote.calls("message/stream").len(), other.calls("message/stream").len()), (0, 1));
    let (agent, _) = front(&app, &owner, &added).await;
    assert_eq!(owner.card(&agent).await["skills"][0]["description"], "See [address]");
}

#[tokio::test]
async fn only_the_operator_points_an_endpoint_at_a_private_address() {
    let ((app, operator), remote, other) = (TestApp::with_owner().await, Remote::start().await, Remote::start().await);
    let added = add(&operator, &remote.link(), KEY).await;
    let member = app.add_member(&operator, "colleague@example.com", types::team::Role::Member).await;

    let refusal = member.patch(&path_of(&added), json!({"endpoint": rpc(&other), "key": KEY})).await.refused(422);
    assert!(refusal.to_string().contains("--allow-outbound"), "{refusal}");
    for bad in ["depot.example".to_owned(), rpc(&remote).replace("://", "://user:secret@")] {
        operator.patch(&path_of(&added), json!({"endpoint": bad})).await.refused(422);
    }
    member.patch(&path_of(&added), json!({"endpoint": rpc(&remote)})).await.ok();
}

#[tokio::test]
async fn the_teams_own_agent_changes_its_major_version_freely_but_not_its_origin() {
    let ((_app, owner), remote, other) = (TestApp::with_owner().await, Remote::start().await, Remote::start().await);
    let added = add(&owner, &remote.link(), KEY).await;
    remote.edit_card(|card| card["version"] = "3.0.0".into());
    assert_eq!(check(&owner, &added).await["standing"], "blocked");

    assert_eq!(owner.patch(&path_of(&added), json!({"own": true})).await.ok()["standing"], "trusted");
    remote.edit_card(|card| card["version"] = "4.0.0".into());
    assert_eq!(check(&owner, &added).await["standing"], "trusted");

    remote.edit_card(|card| card["url"] = rpc(&other).into());
    assert_eq!(check(&owner, &added).await["standing"], "blocked");
}

#[tokio::test]
async fn the_teams_own_agent_is_still_blocked_by_a_new_signing_key() {
    let ((_app, owner), (_theirs, publisher)) = (TestApp::with_owner().await, TestApp::with_owner().await);
    let agent = publisher.create_agent("Depot").await;
    publisher.publish(&agent).await;
    let (url, partner) = (publisher.issue_link(&agent).await, publisher.create_partner("Us", &[&agent]).await);
    let added = owner.post("/counterparties", json!({"url": url, "key": partner.key, "own": true})).await.ok();
    assert_eq!((&added["standing"], &added["own"]), (&json!("trusted"), &json!(true)));

    publisher.delete(&format!("/signing-keys/{}", added["pinned_keys"][0].as_str().unwrap())).await.ok();
    assert_eq!(check(&owner, &added).await["standing"], "blocked");
}

#[tokio::test]
async fn an_address_becomes_an_engine_in_one_step_and_is_reused_the_next_time() {
    let ((app, owner), remote) = (TestApp::with_owner().await, Remote::start().await);
    let (first, second) = (owner.create_agent("First").await, owner.create_agent("Second").await);

    let fronting = owner.put(&first.at("upstream"), json!({"url": remote.link(), "key": KEY})).await.ok();
    let again = owner.put(&second.at("upstream"), json!({"url": remote.link()})).await.ok();
    assert_eq!((&again["engine"], owner.items("/counterparties").await.len()), (&fronting["engine"], 1));

    owner.publish(&second).await;
    let caller = app.caller(&second, &owner.create_partner("Alder", &[&second]).await);
    assert_eq!(answer_of(&caller.ask("bolts?").await), "Seven crates");
}

#[tokio::test]
async fn an_address_that_cannot_be_called_is_refused_with_the_cause_and_changes_nothing() {
    let ((_app, owner), (remote, inner)) = (TestApp::with_owner().await, misaddressed().await);
    let agent = owner.create_agent("Front").await;
    owner.publish(&agent).await;

    for (body, cause) in [
        (json!({"url": inner.origin}), "no card was found"),
        (json!({"url": inner.link()}), "It needs a credential"),
        (json!({"url": remote.link(), "key": KEY}), "give the endpoint to call"),
        (json!({"url": owner.issue_link(&agent).await, "key": KEY}), "this very agent"),
    ] {
        let problem = owner.put(&agent.at("upstream"), body).await.refused(422).to_string();
        assert!(problem.contains(cause), "{problem}");
    }
    assert!(owner.items("/counterparties").await.is_empty());
    assert_eq!(owner.get(&agent.path()).await.ok()["engine"]["kind"], "lookup");

    owner.put(&agent.at("upstream"), json!({"url": remote.link(), "key": KEY, "endpoint": rpc(&remote)})).await.ok();
}
