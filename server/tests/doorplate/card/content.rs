use clap::Parser;
use doorplate::{Server, cli::ServeArgs};
use serde_json::{Value, json};

use super::get_with;
use crate::harness::{Reply, TestApp};

#[tokio::test]
async fn a_card_tells_nothing_of_team_owner_instructions_or_bodies() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.update_agent(&agent, json!({"instructions": "Mention the loading dock."})).await;
    owner.attach(&agent, &owner.create_skill("Stock", "The gate code is 4711.").await).await;
    owner.publish(&agent).await;

    let card = app.get(&owner.issue_link(&agent).await).await;

    for private in ["Logistics", &owner.email, &owner.team.to_string(), "loading dock", "gate code"] {
        assert!(!card.text().contains(private), "{private}");
    }
    assert_eq!(a2a_client::card::Card::parse(&card.body).unwrap().document()["skills"][0]["name"], "Stock");
}

#[tokio::test]
async fn the_address_on_the_card_answers_readers_of_both_revisions() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    let partner = owner.create_partner("Freight", &[&agent]).await;
    let card = app.get(&owner.issue_link(&agent).await).await.ok();
    assert_eq!((&card["protocolVersion"], &card["security"]), (&json!("0.3.0"), &json!([{"embedKey": []}])));
    let send = async |address: &Value, method: &str, message: Value| {
        assert!(address.as_str().unwrap().starts_with("http://127.0.0.1:"));
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"message": message}});
        let header = card["securitySchemes"]["embedKey"]["name"].as_str().unwrap();
        let request = app.request(reqwest::Method::POST, address.as_str().unwrap()).header(header, &partner.key);
        Reply::to(request.json(&call)).await
    };

    let old =
        json!({"kind": "message", "role": "user", "messageId": "a", "parts": [{"kind": "text", "text": "Bolts?"}]});
    assert_eq!(send(&card["url"], "message/send", old).await.ok()["result"]["status"]["state"], "completed");

    let new = json!({"role": "ROLE_USER", "messageId": "b", "parts": [{"text": "Bolts?"}]});
    let reply = send(&card["supportedInterfaces"][0]["url"], "SendMessage", new).await;
    assert_eq!(reply.ok()["result"]["task"]["status"]["state"], "TASK_STATE_COMPLETED");
    assert!(!reply.text().contains("\"kind\""));
}

#[tokio::test]
async fn addresses_come_from_the_public_url_and_never_from_the_request() {
    let (app, owner) = TestApp::with_owner_and_flags(&["--public-url=https://door.example"]).await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    let link = owner.issue_link(&agent).await;
    assert!(link.starts_with("https://door.example/agent-cards/acd."));

    let claims = [("host", "other.example"), ("x-forwarded-host", "other.example"), ("x-forwarded-proto", "http")];
    let card = get_with(&app, &link, &claims).await;

    assert_eq!(card.ok()["url"], format!("https://door.example{}", agent.door()));
    assert_eq!(card.text().matches("://").count(), card.text().matches("https://door.example/").count());
}

#[tokio::test]
async fn a_wildcard_listen_address_needs_a_public_url() {
    let folder = tempfile::tempdir().unwrap();
    let data_dir = format!("--data-dir={}", folder.path().display());
    let args = ServeArgs::try_parse_from(["serve", "--listen=0.0.0.0:0", &data_dir]).unwrap();

    let refusal = Server::start(args).await.err().expect("the server must not start");

    assert!(refusal.to_string().contains("--public-url"), "{refusal}");
}

#[tokio::test]
async fn every_skill_has_tags_and_only_a_deprecated_one_is_tagged_so() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let mut versions = vec![owner.card(&agent).await["version"].clone()];
    let mut skills = Vec::new();
    for name in ["Stock & stock-taking", "📦", "Deprecated parts"] {
        skills.push(owner.create_skill(name, "").await);
        owner.attach(&agent, skills.last().unwrap()).await;
        versions.push(owner.card(&agent).await["version"].clone());
    }
    owner.patch(&skills[0].path(), json!({"deprecated": true})).await.ok();

    let card = owner.card(&agent).await;
    let tags: Vec<_> = card["skills"].as_array().unwrap().iter().map(|skill| &skill["tags"]).collect();
    assert_eq!(json!(tags), json!([["stock", "taking", "deprecated"], ["skill"], ["parts"]]));
    versions.push(card["version"].clone());
    versions.dedup();
    assert_eq!(versions.len(), 5);
}

#[tokio::test]
async fn the_panel_shows_what_readers_get_and_why_a_door_is_silent() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let panel = async || owner.get(&agent.at("card/panel")).await.ok();
    let bare = panel().await;
    assert_eq!(
        (&bare["door"]["state"], &bare["link"], &bare["public"]),
        (&json!("closed"), &Value::Null, &json!(false))
    );
    assert!(bare["advice"].as_array().unwrap().iter().any(|advice| advice["path"] == "$.skills"), "{bare}");

    owner.attach(&agent, &owner.create_skill("Stock", "").await).await;
    owner.publish(&agent).await;
    owner.set_visibility(&agent, true).await;
    let card = app.get(&owner.issue_link(&agent).await).await.ok();
    let open = panel().await;
    assert_eq!(serde_json::from_str::<Value>(open["json"].as_str().unwrap()).unwrap(), card);
    assert_eq!((&open["version"], &open["endpoint"]), (&card["version"], &card["url"]));
    assert_eq!((&open["preview"]["skills"][0]["name"], &open["visibility"]), (&json!("Stock"), &json!(true)));
    assert_eq!(
        open["keys"][0]["fingerprint"],
        app.get(open["jwks_url"].as_str().unwrap()).await.ok()["keys"][0]["kid"]
    );
    assert!(open["link"]["last_read_at"].is_string() && open["published_at"].is_string());

    owner.update_agent(&agent, json!({"state": "off"})).await;
    assert_eq!(panel().await["door"], json!({"state": "silent", "reason": "The agent is switched off."}));
}

#[tokio::test]
async fn an_empty_description_is_kept_and_draws_advice() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create("/agents", json!({"name": "Depot", "description": ""})).await;
    owner.attach(&agent, &owner.create("/skills", json!({"name": "Stock", "description": ""})).await).await;

    let panel = owner.get(&agent.at("card/panel")).await.ok();

    let paths: Vec<_> = panel["advice"].as_array().unwrap().iter().map(|advice| &advice["path"]).collect();
    assert!(paths.contains(&&json!("$.description")) && paths.contains(&&json!("$.skills[0].description")), "{panel}");
}
