use serde_json::{Value, json};
use types::{connections::ConnectionKind, team::Role};

use crate::harness::{Agent, MODEL, Owner, Provider, TestApp};

/// What moved the card, oldest first. The latest version must be the one that is served.
async fn actions(owner: &Owner, agent: &Agent) -> Value {
    let versions = owner.items(&agent.at("card/versions")).await;
    assert_eq!(versions[0]["version"], owner.card(agent).await["version"]);
    versions.iter().rev().map(|version| version["action"].clone()).collect()
}

#[tokio::test]
async fn each_move_is_recorded_with_its_change_also_a_move_back() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    owner.set_visibility(&agent, true).await;
    owner.update_agent(&agent, json!({"instructions": "Be brief."})).await;
    owner.unpublish(&agent).await;

    assert_eq!(actions(&owner, &agent).await, json!(["agent.created", "binding.published", "binding.unpublished"]));
    let versions = owner.items(&agent.at("card/versions")).await;
    assert_eq!((&versions[0]["number"], &versions[0]["version"]), (&json!(3), &versions[2]["version"]));
    assert_eq!(versions[0]["at"], owner.items("/audit").await[0]["at"]);
    assert_eq!(versions[0]["actor"], owner.email);

    let first_page = owner.get(&agent.at("card/versions?limit=2")).await.ok();
    let rest = format!("card/versions?cursor={}", first_page["next_cursor"].as_str().unwrap());
    assert_eq!(owner.items(&agent.at(&rest)).await, versions[2..]);
}

#[tokio::test]
async fn a_skill_moves_every_card_that_has_it_and_no_other() {
    let (_app, owner) = TestApp::with_owner().await;
    let (depot, yard, office) =
        (owner.create_agent("Depot").await, owner.create_agent("Yard").await, owner.create_agent("Office").await);
    let (stock, hours) = (owner.create_skill("Stock", "").await, owner.create_skill("Hours", "").await);
    for (agent, skill) in [(&depot, &hours), (&depot, &stock), (&yard, &stock), (&office, &stock)] {
        owner.attach(agent, skill).await;
    }
    owner.detach(&office, &stock).await;
    let before = (actions(&owner, &depot).await, actions(&owner, &office).await);

    owner.patch(&stock.path(), json!({"body": "Not on any card."})).await.ok();
    assert_eq!(actions(&owner, &depot).await, before.0);
    owner.patch(&stock.path(), json!({"description": "Counts crates."})).await.ok();
    owner.delete(&stock.path()).await.ok();

    for agent in [&depot, &yard] {
        assert!(
            actions(&owner, agent)
                .await
                .as_array()
                .unwrap()
                .ends_with(&[json!("skill.updated"), json!("skill.deleted")])
        );
    }
    assert_eq!(actions(&owner, &office).await, before.1);
}

#[tokio::test]
async fn an_owner_who_leaves_and_an_engine_that_gets_ready_move_the_card() {
    let (app, admin) = TestApp::with_owner().await;
    let member = app.add_member(&admin, "member@example.com", Role::Member).await;
    let (orphan, modelled) = (member.create_agent("Depot").await, admin.create_agent("Yard").await);
    let keyless = admin.post("/connections", json!({"name": "Models", "kind": "openai"})).await.ok();
    let connection = keyless["id"].as_str().unwrap();
    admin.update_agent(&modelled, json!({"engine": {"kind": "model", "connection": connection, "model": MODEL}})).await;
    admin.publish(&orphan).await;
    admin.publish(&modelled).await;

    admin.delete(&format!("/members/{}", member.id)).await.ok();
    let provider = Provider::start(ConnectionKind::Openai).await;
    admin.patch(&format!("/connections/{connection}"), json!({"base_url": provider.origin})).await.ok();

    assert_eq!(actions(&admin, &orphan).await, json!(["agent.created", "binding.published", "member.removed"]));
    assert_eq!(actions(&admin, &modelled).await, json!(["agent.created", "connection.updated"]));
}

#[tokio::test]
async fn a_new_public_url_moves_the_cards_that_carry_an_address() {
    let (mut app, owner) = TestApp::with_owner().await;
    let (open, closed) = (owner.create_agent("Depot").await, owner.create_agent("Yard").await);
    owner.publish(&open).await;

    app.restart_at("https://door.example").await;
    app.restart().await;

    let owner = owner.on(&app);
    assert_eq!(actions(&owner, &open).await, json!(["agent.created", "binding.published", "server.started"]));
    assert_eq!(actions(&owner, &closed).await, json!(["agent.created"]));
    let diff = &owner.get(&open.at("card/diff")).await.ok()["diff"];
    assert_eq!((&diff["breaking"], &diff["changes"][0]["layer"]), (&json!(true), &json!("contract")));
}

#[tokio::test]
async fn any_two_versions_are_compared_by_layer() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let diff = async |versions: &str| owner.get(&agent.at(&format!("card/diff?{versions}"))).await;
    let layers = async |versions: &str| {
        let diff = diff(versions).await.ok()["diff"].take();
        let mut layers: Vec<_> =
            diff["changes"].as_array().unwrap().iter().map(|change| change["layer"].clone()).collect();
        layers.dedup();
        json!([layers, diff["breaking"]])
    };
    assert_eq!(layers("").await, json!([[], false]));
    owner.attach(&agent, &owner.create_skill("Stock", "").await).await;
    owner.update_agent(&agent, json!({"description": "Counts crates."})).await;

    assert_eq!(layers("").await, json!([["identity"], false]));
    assert_eq!(layers("to=2").await, json!([["capability"], false]));
    assert_eq!(layers("from=3&to=1").await, json!([["identity", "capability"], true]));
    for unknown in ["from=4", "to=0", "to=-9223372036854775808"] {
        diff(unknown).await.refused(404);
    }
}
