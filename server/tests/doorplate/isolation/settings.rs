//! A row that is edited behind the server's back shows whether a change made it read its caches again.

use serde_json::json;

use crate::{door::Depot, harness::message};

#[tokio::test]
async fn a_change_makes_replicas_forget_only_what_it_touches() {
    let Depot { app, owner, agent, partner, .. } = Depot::open().await;
    let (other_team, link, replica) = (app.other_team().await, owner.issue_link(&agent).await, app.replica().await);
    let name = async || replica.get(&link).await.ok()["name"].take();
    assert_eq!(name().await, "Depot");
    app.sql.run("UPDATE agents SET name = 'Unseen'").await;

    other_team.create_agent("Theirs").await;
    assert_eq!(name().await, "Depot");
    owner.update_partner(&partner, json!({"name": "Renamed"})).await;
    owner.post(&format!("{}/notes", agent.path()), json!({"text": "Closed on Friday."})).await.ok();
    assert_eq!(name().await, "Depot");

    owner.create_skill("Hours", "Nine to five.").await;
    assert_eq!(name().await, "Unseen");
}

#[tokio::test]
async fn a_counter_that_moves_without_a_note_or_goes_back_makes_them_forget_everything() {
    let Depot { app, alder, .. } = Depot::open().await;

    for (step, paused, status) in [("+ 1", true, 401), ("- 3", false, 200), ("+ 2000", true, 401)] {
        alder.call("ListTasks", json!({})).await;
        app.sql.run(&format!("UPDATE partners SET paused = {paused}")).await;
        app.sql.run(&format!("UPDATE installation SET generation = generation {step}")).await;
        assert_eq!(alder.call("SendMessage", message("bolts?")).await.status, status, "{step}");
    }
}
