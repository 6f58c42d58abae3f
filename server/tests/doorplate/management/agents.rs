use serde_json::json;

use super::listed;
use crate::harness::TestApp;

#[tokio::test]
async fn a_new_agent_is_on_with_the_lookup_engine_and_a_closed_door() {
    let (mut app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    app.restart().await;

    let read = owner.get(&agent.path()).await.ok();
    assert_eq!((&read["state"], &read["owner"]), (&json!("on"), &json!(owner.id)));
    assert_eq!((&read["engine"], &read["door"]), (&json!({"kind": "lookup"}), &json!({"state": "closed"})));
}

#[tokio::test]
async fn a_patch_changes_what_it_names_or_nothing_at_all() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let name = "<b>\"Dépôt\"</b> 🚚 مستودع";
    let changed = owner.update_agent(&agent, json!({"name": name, "instructions": "Be brief.\r\nBe kind."})).await;
    assert_eq!([&changed["name"], &changed["description"]], [name, "Answers for Depot."]);
    assert_eq!(changed["instructions"], "Be brief.\nBe kind.");

    let refusal = owner.patch(&agent.path(), json!({"name": "Other", "description": "\0"})).await.refused(422);
    assert_eq!(refusal["field"], "description");
    assert_eq!(owner.get(&agent.path()).await.ok(), changed);
}

#[tokio::test]
async fn an_engine_must_be_one_that_the_team_has_set_up() {
    let (app, owner) = TestApp::with_owner().await;
    let provider = crate::harness::Provider::start(types::connections::ConnectionKind::Anthropic).await;
    let model = json!({"kind": "model", "connection": provider.connect(&owner).await, "model": "large"});
    let new = |engine| json!({"name": "Depot", "description": "Deliveries.", "engine": engine});
    assert_eq!(owner.post("/agents", new(model.clone())).await.ok()["engine"], model);

    let outsider = app.other_team().await;
    for engine in [model, json!({"kind": "upstream", "counterparty": owner.id})] {
        assert!(matches!(outsider.post("/agents", new(engine)).await.status, 404 | 422));
    }
    assert!(outsider.items("/agents").await.is_empty());
}

#[tokio::test]
async fn the_list_is_searched_filtered_and_paged() {
    let (_app, owner) = TestApp::with_owner().await;
    let (depot, billing) = (owner.create_agent("Depot 100%").await, owner.create_agent("Склад").await);
    let old = owner.create_agent("Old depot").await;
    let skill = owner.create_skill("Invoices", "").await;
    owner.attach(&billing, &skill).await;
    owner.publish(&depot).await;
    owner.publish(&old).await;
    owner.update_agent(&old, json!({"state": "archived"})).await;

    for (query, names) in [
        ("search=DEPOT", &["Old depot", "Depot 100%"][..]),
        ("search=%25", &["Depot 100%"]),
        ("search=склад", &["Склад"]),
        ("state=archived", &["Old depot"]),
        ("archived=false&published=true", &["Depot 100%"]),
        (&format!("skill={}", skill.id), &["Склад"]),
    ] {
        assert_eq!(listed(&owner, &format!("/agents?{query}"), "name").await, names, "{query}");
    }
    let doors = listed(&owner, "/agents", "door").await;
    assert_eq!(doors.iter().map(|door| &door["state"]).collect::<Vec<_>>(), ["silent", "closed", "open"]);

    let first = owner.get("/agents?limit=2").await.ok();
    let rest = owner.get(&format!("/agents?limit=2&cursor={}", first["next_cursor"].as_str().unwrap())).await.ok();
    assert_eq!((&rest["items"][0]["id"], &rest["next_cursor"]), (&json!(depot.id), &json!(null)));
}

#[tokio::test]
async fn only_visibility_opens_and_a_new_binding_starts_closed() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let access = agent.at("channels/a2a/access");
    let visibility = async || owner.get(&agent.path()).await.ok()["binding"]["visibility"].take();
    owner.put(&access, json!({"visibility": true})).await.refused(409);
    owner.publish(&agent).await;

    for right in ["hands", "memory", "schedule"] {
        assert_eq!(owner.put(&access, json!({"visibility": true, right: true})).await.refused(422)["field"], right);
    }
    assert_eq!(visibility().await, false);
    owner.put(&access, json!({"visibility": true, "hands": false})).await.ok();
    owner.publish(&agent).await;
    assert_eq!(visibility().await, true);
    owner.unpublish(&agent).await;
    owner.publish(&agent).await;
    assert_eq!(visibility().await, false);
}

#[tokio::test]
async fn a_deleted_agent_leaves_its_skills_and_its_partners_behind() {
    let (_app, owner) = TestApp::with_owner().await;
    let (agent, skill) = (owner.create_agent("Depot").await, owner.create_skill("Returns", "").await);
    owner.attach(&agent, &skill).await;
    let partner = owner.create_partner("Carrier", &[&agent]).await;
    owner.delete_agent(&agent).await;

    owner.get(&agent.path()).await.refused(404);
    owner.post(&agent.at("channels/a2a"), json!({})).await.refused(404);
    assert!(owner.items("/agents").await.is_empty());
    assert_eq!(owner.get(&skill.path()).await.ok()["agent_count"], 0);
    assert_eq!(owner.get(&partner.path()).await.ok()["agents"], json!([]));
}
