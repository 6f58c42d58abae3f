//! A reply that is still open ends with the token that asked for it, or with its right to it.

use reqwest::Method;
use serde_json::json;
use types::{connections::ConnectionKind, team::Role};

use super::path_of;
use crate::harness::{Provider, Script, TestApp, eventually};

#[tokio::test]
async fn a_revoked_token_loses_every_open_reply_and_the_turn_goes_on() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let provider = Provider::behind(&owner, &agent, ConnectionKind::Anthropic).await;
    provider.will(Script::new().text("So far").hold().text(" and the secret rest."));
    let issued = owner.post("/tokens", json!({"name": "Watcher"})).await.ok();
    let replica = app.replica().await;
    let watcher = replica.with_token(issued["token"].as_str().unwrap());
    let streamed = |method, path: &str| watcher.request(method, path).header("accept", "text/event-stream");
    let sent = streamed(Method::POST, &agent.at("chat")).json(&json!({"text": "Hi"})).send().await.unwrap();
    let task = owner.get(&agent.at("chat")).await.ok()["turns"][0]["task"].as_str().unwrap().to_owned();
    let turn = agent.at(&format!("chat/{task}"));
    let followed = streamed(Method::GET, &turn).send().await.unwrap();
    let watched = streamed(Method::GET, &format!("/tasks/{task}/events")).send().await.unwrap();

    let token = path_of("/tokens", &issued);
    let (waited, _) = tokio::join!(watcher.get(&turn), owner.delete(&token));

    waited.refused(401);
    for stream in [sent, followed, watched] {
        assert_eq!(stream.status(), 200);
        assert!(!stream.text().await.unwrap().contains("secret rest"));
    }
    provider.release();
    eventually("it ends", async || owner.get(&format!("/tasks/{task}")).await.ok()["state"] == "completed").await;
}

#[tokio::test]
async fn a_member_who_becomes_a_viewer_loses_an_open_reply_and_their_own_chat() {
    let (app, owner) = TestApp::with_owner().await;
    let (agent, colleague) =
        (owner.create_agent("Depot").await, app.add_member(&owner, "c@example.com", Role::Member).await);
    let provider = Provider::behind(&owner, &agent, ConnectionKind::Anthropic).await;
    provider.will(Script::new().text("So far").hold().text(" and the secret rest."));
    let asked = colleague.request(Method::POST, &agent.at("chat")).header("accept", "text/event-stream");
    let stream = asked.json(&json!({"text": "Hi"})).send().await.unwrap();
    assert_eq!(stream.status(), 200);

    owner.patch(&format!("/members/{}", colleague.id), json!({"role": "viewer"})).await.ok();

    assert!(!stream.text().await.unwrap().contains("secret rest"));
    colleague.get(&agent.at("chat")).await.refused(403);
    provider.release();
}
