use reqwest::Response;
use serde_json::json;

use super::Published;
use crate::{
    door::seven_crates,
    harness::{Provider, Script, eventually},
};

on_every_channel!(
    unpublishing_holds_on_the_very_next_request_to_another_replica,
    unpublishing_ends_a_running_stream_and_its_turn,
    switching_the_agent_off_ends_a_running_stream_and_its_turn,
    another_channel_neither_opens_nor_closes_this_one,
    remarks_show_only_while_this_binding_has_visibility,
    a_turn_only_answers,
);

async fn unpublishing_holds_on_the_very_next_request_to_another_replica(on: Published) {
    let other = on.depot.app.replica().await;
    for _ in 0..5 {
        assert_eq!(on.send(&other, "bolts?").await.status, 200);
        on.unpublish().await;
        assert_eq!(on.send(&other, "bolts?").await.status, 404);
        on.publish().await;
    }
}

async fn assert_ended(on: &Published, provider: &Provider, stream: Response) {
    let rest = stream.text().await.unwrap();
    assert!(!rest.contains("cra") && !rest.to_lowercase().contains("completed"), "{rest}");
    provider.until_open(0).await;
    eventually("the task is cancelled", async || on.tasks().await[0]["state"] == "canceled").await;
    assert_eq!(on.send(&on.depot.app, "nuts?").await.status, 404);
}

async fn unpublishing_ends_a_running_stream_and_its_turn(on: Published) {
    let (other, provider) = (on.depot.app.replica().await, on.depot.model().await);
    provider.will(seven_crates());
    let stream = on.stream_until("Sev").await;

    on.depot.owner.on(&other).delete(&on.binding()).await.ok();

    assert_ended(&on, &provider, stream).await;
}

async fn switching_the_agent_off_ends_a_running_stream_and_its_turn(on: Published) {
    let provider = on.depot.model().await;
    provider.will(seven_crates());
    let stream = on.stream_until("Sev").await;

    on.depot.owner.update_agent(&on.depot.agent, json!({"state": "off"})).await;

    assert_ended(&on, &provider, stream).await;
}

async fn another_channel_neither_opens_nor_closes_this_one(on: Published) {
    let (owner, agent, provider) = (&on.depot.owner, &on.depot.agent, on.depot.model().await);
    let publish_everywhere = async || {
        owner.publish(agent).await;
        owner.post(&agent.at("channels/mcp"), json!({})).await.ok();
        owner.publish_on_website(agent, json!({})).await;
    };
    provider.will(seven_crates());
    publish_everywhere().await;
    let stream = on.stream_until("Sev").await;

    for other in ["channels/a2a", "channels/mcp", "channels/website"].map(|channel| agent.at(channel)) {
        if other != on.binding() {
            owner.delete(&other).await.ok();
        }
    }
    provider.release();
    assert!(stream.text().await.unwrap().to_lowercase().contains("completed"));

    publish_everywhere().await;
    on.unpublish().await;
    assert_eq!(on.send(&on.depot.app, "nuts?").await.status, 404);
}

async fn remarks_show_only_while_this_binding_has_visibility(on: Published) {
    let (owner, agent, provider) = (&on.depot.owner, &on.depot.agent, on.depot.model().await);
    let open = async |binding: String| owner.put(&format!("{binding}/access"), json!({"visibility": true})).await.ok();
    let shows_remarks = async || {
        provider.will(Script::new().reasoning("Counting shelves").text("Seven."));
        on.ask("bolts?").await.contains("Counting")
    };
    for other in ["channels/a2a", "channels/mcp"].map(|channel| agent.at(channel)) {
        if other != on.binding() {
            owner.post(&other, json!({})).await.ok();
            open(other).await;
        }
    }
    assert!(!shows_remarks().await);

    open(on.binding()).await;
    assert!(shows_remarks().await);

    on.unpublish().await;
    on.publish().await;
    assert!(!shows_remarks().await);
}

async fn a_turn_only_answers(on: Published) {
    let (owner, agent, provider) = (&on.depot.owner, &on.depot.agent, on.depot.model().await);
    owner.post(&agent.at("notes"), json!({"text": "The gate code is 4711."})).await.ok();

    on.ask("bolts?").await;
    owner.post(&agent.at("chat"), json!({"text": "bolts?"})).await.ok();

    let requests = provider.requests();
    assert_eq!((requests[0].mentions("4711"), requests[0].tools()), (false, vec!["search_skills", "read_skill"]));
    assert!(requests[1].mentions("4711"));
}
