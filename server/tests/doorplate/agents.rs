use serde_json::json;

use crate::harness::TestApp;

#[tokio::test]
async fn a_new_agent_is_on_with_the_lookup_engine_and_a_closed_door() {
    let (mut app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let skill = owner.create_skill("Delivery times", "Parcels arrive within two days.").await;
    owner.attach(&agent, &skill).await;
    let link = owner.issue_link(&agent).await;
    app.restart().await;

    let read = owner.get(&agent.path()).await.ok();
    assert_eq!(read["state"], "on");
    assert_eq!(read["engine"], json!({"kind": "lookup"}));
    assert_eq!(read["door"], json!({"state": "closed"}));
    assert_eq!(read["skill_count"], 1);
    assert_eq!(app.replica().await.get_whole(&link).await.ok(), owner.card(&agent).await);
    assert_eq!(owner.create_partner("Carrier", &[&agent]).await.key.split('.').count(), 3);
}
