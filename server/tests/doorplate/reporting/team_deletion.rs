use std::collections::BTreeMap;

use domain::people::{teams, tokens};
use serde_json::json;
use types::{connections::ConnectionKind, team::Role, tokens::NewToken};

use crate::{
    harness::{Owner, Provider, Receiver, TestApp, eventually, search_model_flag},
    released::rows,
};

/// The same account, in a team that it has just made.
async fn in_new_team(app: &TestApp, owner: &Owner) -> Owner {
    let team = teams::create(&app.app, &app.member(owner).await, "Mistake").await.unwrap().id;
    let (db, new) = (app.open_db().await, NewToken { name: "Tests".into(), read_only: false });
    let token = tokens::issue_for(&db, &owner.email, Some("Mistake"), new).await.unwrap().token;
    db.close().await.unwrap();
    let mut there = owner.clone();
    (there.team, there.token) = (team, token);
    there.on(app)
}

async fn row_counts(app: &TestApp) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    for table in rows::read(&app.sql.0)
        .await
        .into_keys()
        .filter(|table| !table.starts_with("word_index") && !["jobs", "recent_changes"].contains(&table.as_str()))
    {
        counts.insert(table.clone(), app.sql.count(&table).await);
    }
    counts
}

#[tokio::test]
async fn a_deleted_team_leaves_no_row_and_takes_none_of_another() {
    let (app, owner) = TestApp::with_owner_and_flags(&[&search_model_flag().await]).await;
    owner.attach(&owner.create_agent("Kept").await, &owner.create_skill("Kept", "Stays.").await).await;
    eventually("it has vectors", async || app.sql.count("skill_vectors").await == 2).await;
    let before = row_counts(&app).await;
    let doomed = in_new_team(&app, &owner).await;
    let (agent, skill) = (doomed.create_agent("Depot").await, doomed.create_skill("Stock", "Bolts.").await);
    doomed.attach(&agent, &skill).await;
    doomed.patch(&skill.path(), json!({"body": "Nuts."})).await.ok();
    doomed.publish(&agent).await;
    let partner = doomed.create_partner("Freight", &[&agent]).await;
    let counterparty = json!({"url": doomed.issue_link(&agent).await, "key": partner.key});
    doomed.post("/counterparties", counterparty).await.ok();
    eventually("it is indexed", async || doomed.get(&agent.path()).await.ok()["indexing"] == false).await;
    app.caller(&agent, &partner).ask("Any volcanoes?").await;
    assert_eq!(doomed.items(&agent.at("unanswered")).await.len(), 1);
    let _provider = Provider::behind(&doomed, &agent, ConnectionKind::Anthropic).await;
    let task = app.caller(&agent, &partner).ask("Bolts?").await;
    let receiver = Receiver::start().await;
    doomed.put(&agent.at("channels/a2a/options"), json!({"push": true})).await.ok();
    doomed.update_partner(&partner, json!({"push_origins": [receiver.origin]})).await;
    let config = json!({"taskId": task["id"], "url": receiver.origin});
    app.caller(&agent, &partner).result("CreateTaskPushNotificationConfig", config).await;
    doomed.put("/alerts/webhook", json!({"url": receiver.origin})).await.ok();
    doomed.post("/alerts/webhook/test", json!({})).await.ok();
    receiver.taken(2).await;
    doomed.publish_on_website(&agent, json!({})).await;
    app.visitor(&agent).ask("Bolts?").await;
    doomed.post(&agent.at("notes"), json!({"text": "Gate A."})).await.ok();
    doomed.post("/invitations", json!({})).await.ok();
    eventually("its reader is stored", async || app.sql.count("card_readers").await > 0).await;
    assert!(doomed.delete("/team").await.refused(409)["detail"].as_str().unwrap().contains("agents"));
    doomed.delete_agent(&agent).await;

    let preview =
        json!({"obstacle": null, "skills": 1, "partners": 1, "connections": 1, "counterparties": 1, "tasks": 3});
    assert_eq!(doomed.get("/team/deletion").await.ok(), preview);
    doomed.delete("/team").await.ok();

    assert_eq!(row_counts(&app).await, before);
    doomed.get("/team").await.refused(401);
}

#[tokio::test]
async fn a_team_stays_while_it_is_the_only_one_or_has_other_members() {
    let (app, owner) = TestApp::with_owner().await;
    let obstacle = async |admin: &Owner| admin.delete("/team").await.refused(409)["detail"].to_string();
    assert!(obstacle(&owner).await.contains("only team"));

    let second = in_new_team(&app, &owner).await;
    app.add_member(&second, "colleague@example.com", Role::Member).await;
    assert!(obstacle(&second).await.contains("other members"));
}
