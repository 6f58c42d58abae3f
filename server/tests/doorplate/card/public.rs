use serde_json::json;
use types::AgentId;

use super::{PRIVATE, beneath_endpoint, get_with, set_public};
use crate::harness::{Agent, TestApp, message};

const SHARED: &str = "public, max-age=600, stale-while-revalidate=3600";
const ORIGIN: &str = "/.well-known/agent-card.json";

fn made_up() -> String {
    beneath_endpoint(&Agent { id: AgentId::generate() })
}

#[tokio::test]
async fn a_key_reads_the_card_beneath_the_endpoint() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    let key = owner.create_partner("Freight", &[&agent]).await.key;

    let card = get_with(&app, &beneath_endpoint(&agent), &[("x-embed-key", &key)]).await;

    assert_eq!((card.ok(), card.header("cache-control")), (owner.card(&agent).await, PRIVATE));
    assert_eq!(app.with_token(&key).get(&format!("{}/.well-known/agent.json", agent.door())).await, card);
    let held = [("x-embed-key", key.as_str()), ("if-none-match", card.header("etag"))];
    assert_eq!(get_with(&app, &beneath_endpoint(&agent), &held).await.status, 304);
    assert_eq!(get_with(&app, &beneath_endpoint(&agent), &held[1..]).await.status, 401);
}

#[tokio::test]
async fn refusals_beneath_the_endpoint_show_nothing_of_private_agents() {
    let (app, owner) = TestApp::with_owner().await;
    let (open, closed, other) =
        (owner.create_agent("Open").await, owner.create_agent("Closed").await, owner.create_agent("Other").await);
    owner.publish(&open).await;
    owner.publish(&other).await;
    let good = owner.create_partner("Freight", &[&open, &closed]).await;
    let revoked = owner.create_partner("Former", &[&open]).await;
    owner.revoke_partner(&revoked).await;
    let nonsense = "/a2a/v1/agents/%ff/.well-known/agent-card.json".to_owned();
    let unanswered = [beneath_endpoint(&closed), beneath_endpoint(&other), made_up(), nonsense];

    let needs_key = app.get_whole(&made_up()).await;
    needs_key.refused(401);
    assert!(needs_key.header("www-authenticate").contains("X-Embed-Key"));
    for address in unanswered.iter().chain([&beneath_endpoint(&open)]) {
        assert_eq!(app.get_whole(address).await, needs_key, "{address}");
        for key in [&revoked.key, "emk.nonsense", &owner.token] {
            assert_eq!(get_with(&app, address, &[("x-embed-key", key)]).await, needs_key, "{address}");
        }
    }
    let no_card = app.get_whole(&app.made_up_link()).await;
    for address in &unanswered {
        assert_eq!(get_with(&app, address, &[("x-embed-key", &good.key)]).await, no_card, "{address}");
    }
}

#[tokio::test]
async fn a_public_card_is_cached_by_all_and_opens_no_door() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    let (link, partner) = (owner.issue_link(&agent).await, owner.create_partner("Freight", &[&agent]).await);
    let (address, private) = (beneath_endpoint(&agent), owner.card(&agent).await);

    set_public(&owner, &agent, true).await;

    let card = app.get(&address).await;
    assert_eq!((card.ok(), card.header("cache-control")), (private, SHARED));
    assert_eq!(card.header("vary"), "x-embed-key, authorization");
    let again = get_with(&app, &address, &[("if-none-match", card.header("etag"))]).await;
    assert_eq!((again.status, again.header("cache-control"), again.header("vary")), (304, SHARED, card.header("vary")));
    for key in [partner.key.as_str(), "emk.nonsense"] {
        let with_key = get_with(&app, &address, &[("x-embed-key", key)]).await;
        assert_eq!((with_key.ok(), with_key.header("cache-control")), (card.ok(), PRIVATE));
    }
    assert_eq!(app.get(&link).await.header("cache-control"), PRIVATE);
    assert_eq!(app.caller(&agent, &partner).with_key("").call("SendMessage", message("Bolts?")).await.status, 401);
}

#[tokio::test]
async fn a_public_card_vanishes_with_its_switch_or_its_agent_on_every_replica() {
    let (app, owner) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let refusal = app.get_whole(&made_up()).await;
    for way in ["private", "off", "archived", "deleted"] {
        let agent = owner.create_agent("Depot").await;
        set_public(&owner, &agent, true).await;
        assert_eq!(replica.get(&beneath_endpoint(&agent)).await.ok()["supportedInterfaces"], json!([]));

        match way {
            "private" => set_public(&owner, &agent, false).await,
            "deleted" => owner.delete_agent(&agent).await,
            state => drop(owner.update_agent(&agent, json!({"state": state})).await),
        }

        assert_eq!(replica.get_whole(&beneath_endpoint(&agent)).await, refusal, "{way}");
    }
}

#[tokio::test]
async fn made_up_ids_are_refused_without_looking_for_the_agent() {
    let (app, _owner) = TestApp::with_owner().await;
    let refusal = app.get_whole(&made_up()).await;

    app.sql.run("ALTER TABLE agents RENAME TO out_of_reach").await;

    assert_eq!(app.get_whole(&made_up()).await, refusal);
    app.get(ORIGIN).await.refused(404);
}

#[tokio::test]
async fn only_the_operator_makes_a_public_card_the_origins_own() {
    let (app, operator) = TestApp::with_owner().await;
    let owner = app.other_team().await;
    let agent = owner.create_agent("Depot").await;
    let (choice, refusal) = (json!({"agent": agent.id}), app.get_whole(&app.made_up_link()).await);
    let private = operator.put("/origin-card", choice.clone()).await;
    private.refused(422);
    assert_eq!(private, operator.put("/origin-card", json!({"agent": AgentId::generate()})).await);
    set_public(&owner, &agent, true).await;
    owner.put("/origin-card", choice.clone()).await.refused(403);
    owner.get("/public-cards").await.refused(403);
    assert_eq!(app.get_whole(ORIGIN).await, refusal);

    assert_eq!(operator.items("/public-cards").await[0]["agent"], choice["agent"]);
    operator.put("/origin-card", choice.clone()).await.ok();

    assert_eq!(operator.get("/origin-card").await.ok(), choice);
    assert_eq!(owner.get(&agent.at("card/panel")).await.ok()["origin_card"], true);
    for address in [ORIGIN, "/.well-known/agent.json"] {
        assert_eq!(app.get(address).await, app.get(&beneath_endpoint(&agent)).await);
    }
    assert_eq!(get_with(&app, ORIGIN, &[("x-embed-key", "emk.any")]).await.header("cache-control"), PRIVATE);

    set_public(&owner, &agent, false).await;
    assert_eq!(app.get_whole(ORIGIN).await, refusal);
    set_public(&owner, &agent, true).await;
    assert_eq!(app.get_whole(ORIGIN).await, refusal);

    operator.put("/origin-card", choice).await.ok();
    operator.put("/origin-card", json!({})).await.refused(422);
    operator.put("/origin-card", json!({"agent": null})).await.ok();
    assert_eq!(app.get_whole(ORIGIN).await, refusal);
}
