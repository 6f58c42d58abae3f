use serde_json::json;

use super::listed;
use crate::harness::TestApp;

#[tokio::test]
async fn a_slug_is_unique_in_the_team_and_survives_renaming() {
    let (app, owner) = TestApp::with_owner().await;
    let mut skills = Vec::new();
    for name in ["Возврат товара", "Returns", "returns!", "Returns 2", "?", "!"] {
        skills.push(owner.create_skill(name, "").await);
    }
    let slugs: Vec<_> = skills.iter().map(|skill| skill.slug.as_str()).collect();
    assert_eq!(slugs, ["vozvrat-tovara", "returns", "returns-2", "returns-2-2", "skill", "skill-2"]);
    assert_eq!(app.other_team().await.create_skill("Returns", "").await.slug, "returns");
    assert_eq!(owner.patch(&skills[1].path(), json!({"name": "Refunds"})).await.ok()["slug"], "returns");
}

#[tokio::test]
async fn each_real_edit_raises_the_revision() {
    let (_app, owner) = TestApp::with_owner().await;
    let skill = owner.create_skill("Returns", "Thirty days.").await;
    for (patch, revision) in
        [(json!({"body": "Sixty days."}), 2), (json!({"body": "Sixty days."}), 2), (json!({"deprecated": true}), 3)]
    {
        assert_eq!(owner.patch(&skill.path(), patch).await.ok()["revision"], revision);
    }
    assert_eq!(listed(&owner, "/skills?deprecated=true", "name").await, ["Returns"]);
}

#[tokio::test]
async fn a_body_of_megabytes_is_kept_whole_and_stays_out_of_lists_and_cards() {
    let (_app, owner) = TestApp::with_owner().await;
    let body = "Parcels arrive in two days. ".repeat(200_000) + "The end.";
    let (agent, skill) = (owner.create_agent("Depot").await, owner.create_skill("Delivery", &body).await);
    owner.attach(&agent, &skill).await;

    assert!(owner.get(&skill.path()).await.ok()["body"] == body);
    for address in ["/skills".into(), agent.at("skills"), agent.at("card")] {
        let reply = owner.get(&address).await;
        assert!(reply.text().contains("Delivery") && !reply.text().contains("Parcels"), "{address}");
    }
}

#[tokio::test]
async fn attaching_twice_counts_once_and_deleting_a_skill_takes_it_off_every_card() {
    let (app, owner) = TestApp::with_owner().await;
    let (agent, skill) = (owner.create_agent("Depot").await, owner.create_skill("Returns", "").await);
    owner.create_skill("Unused", "").await;
    let bare = owner.card(&agent).await["version"].take();
    owner.attach(&agent, &skill).await;
    owner.attach(&agent, &skill).await;
    assert_eq!(listed(&owner, &agent.at("skills"), "agent_count").await, [1]);
    assert_eq!(listed(&owner, &format!("/skills?not_agent={}", agent.id), "name").await, ["Unused"]);

    let foreign = app.other_team().await.create_skill("Foreign", "").await;
    owner.put(&agent.at(&format!("skills/{}", foreign.id)), json!({})).await.refused(404);
    owner.delete(&skill.path()).await.ok();
    assert_eq!(owner.card(&agent).await["version"], bare);
}
