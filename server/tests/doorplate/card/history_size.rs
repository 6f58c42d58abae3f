use serde_json::{Value, json};

use crate::harness::{Agent, Owner, TestApp};

const STORED_BYTES: &str = "SELECT CAST(sum(length(document) + length(skill_ids) + coalesce(length(patch), 0)) AS bigint) \
    FROM card_versions";

async fn changes(owner: &Owner, agent: &Agent, from: i64, to: i64) -> Vec<Value> {
    let mut compared = owner.get(&agent.at(&format!("card/diff?from={from}&to={to}"))).await.ok();
    serde_json::from_value(compared["diff"]["changes"].take()).unwrap()
}

async fn rename(owner: &Owner, agent: &Agent, name: &str) {
    owner.update_agent(agent, json!({"name": name})).await;
}

#[tokio::test]
async fn skills_attached_one_by_one_leave_a_history_of_about_the_cards_size() {
    const SKILLS: i64 = 150;
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    for number in 0..SKILLS {
        let description = format!("Answers question {number}. ").repeat(20);
        let skill =
            owner.create("/skills", json!({"name": format!("Skill {number}"), "description": description})).await;
        owner.attach(&agent, &skill).await;
    }

    let (card, stored) = (owner.card(&agent).await.to_string().len(), app.sql.one::<i64>(STORED_BYTES).await);
    assert!(stored < 2 * card as i64, "{stored} bytes of history for a card of {card}");
    assert_eq!(app.sql.count("card_skills").await, SKILLS);
    for (from, to) in [(1, SKILLS + 1), (2, 3), (SKILLS, 70)] {
        assert_eq!(changes(&owner, &agent, from, to).await.len() as i64, (to - from).abs());
    }
}

#[tokio::test]
async fn versions_that_were_stored_whole_open_beside_newer_ones() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let first: String = app.sql.one("SELECT document FROM card_versions").await;
    rename(&owner, &agent, "Yard").await;
    let as_before = "UPDATE card_versions SET document = $1, patch = NULL WHERE number = 1";
    app.sql.run_with(as_before, vec![first.into()]).await;
    rename(&owner, &agent, "Office").await;
    rename(&owner, &agent, "Quay").await;

    for (from, name) in [(1, "Depot"), (2, "Yard"), (3, "Office")] {
        let told = json!(changes(&owner, &agent, from, 4).await).to_string();
        assert!(told.contains(name) && told.contains("Quay"), "{told}");
    }
}

#[tokio::test]
async fn the_oldest_versions_go_beyond_a_thousand_and_beyond_16_mib() {
    let (app, owner) = TestApp::with_owner().await;
    let (agent, skill) = (owner.create_agent("Depot").await, owner.create_skill("Stock", "").await);
    owner.attach(&agent, &skill).await;
    owner.detach(&agent, &skill).await;
    let numbers = async || app.sql.all::<i64>("SELECT number FROM card_versions ORDER BY number").await;

    app.sql.run("UPDATE card_versions SET number = 1000 WHERE number = 3").await;
    rename(&owner, &agent, "Yard").await;
    assert_eq!((numbers().await, app.sql.count("card_skills").await), (vec![2, 1000, 1001], 1));
    rename(&owner, &agent, "Office").await;
    assert_eq!((numbers().await, app.sql.count("card_skills").await), (vec![1000, 1001, 1002], 0));

    let pad = "UPDATE card_versions SET patch = patch || $1 WHERE patch IS NOT NULL";
    app.sql.run_with(pad, vec![" ".repeat(9 << 20).into()]).await;
    rename(&owner, &agent, "Quay").await;
    assert_eq!(numbers().await, [1001, 1002, 1003]);
    assert!(json!(changes(&owner, &agent, 1001, 1003).await).to_string().contains("Yard"));
}
