use serde_json::{Value, json};

use crate::harness::{SITE, TestApp};

#[tokio::test]
async fn each_channel_has_its_own_binding_and_the_same_audit_lines() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;

    for (channel, label, path, body) in [
        ("a2a", "on A2A", "a2a/v1", json!({})),
        ("mcp", "on MCP", "mcp", json!({})),
        ("website", "on a website", "website", json!({"origins": [SITE]})),
    ] {
        let address = agent.at(&format!("channels/{channel}"));
        owner.put(&format!("{address}/access"), json!({"visibility": true})).await.refused(409);
        let binding = owner.post(&address, body.clone()).await.ok();
        assert_eq!(binding["url"], format!("{}/{path}/agents/{}", app.origin, agent.id));
        assert_eq!(owner.post(&address, body).await.ok(), binding);
        let channels = owner.get(&agent.at("channels")).await.ok();
        assert_eq!((&channels[channel]["binding"], &channels[channel]["door"]["state"]), (&binding, &json!("open")));
        assert_eq!(owner.get(&agent.path()).await.ok()["channels"], json!([channel]));
        assert_eq!(owner.card(&agent).await.to_string().contains("/agents/"), channel == "a2a");
        owner.put(&format!("{address}/access"), json!({"memory": true})).await.refused(422);
        owner.put(&format!("{address}/access"), json!({"visibility": true})).await.ok();
        for _ in 0..2 {
            owner.delete(&address).await.ok();
        }

        let lines = owner.items("/audit?limit=3").await;
        let actions = Vec::from_iter(lines.iter().map(|line| line["action"].as_str().unwrap()));
        assert_eq!(actions, ["binding.unpublished", "binding.updated", "binding.published"]);
        assert!(lines.iter().all(|line| line["detail"].as_str().unwrap().starts_with(label)), "{lines:?}");
    }
}

#[tokio::test]
async fn a_website_has_limits_by_default_and_keeps_what_a_change_leaves_out() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let address = agent.at("channels/website");

    let origins = json!(["HTTPS://Shop.Example:443/", SITE, " http://localhost:8080 ", "https://bücher.example"]);
    let mut binding = owner.post(&address, json!({"origins": origins})).await.ok();

    assert_eq!(binding["origins"], json!([SITE, "http://localhost:8080", "https://xn--bcher-kva.example"]));
    let script = format!("{}{}/embed.js", app.origin, agent.website());
    assert_eq!(binding["snippet"], format!(r#"<script src="{script}" crossorigin async></script>"#));
    assert_eq!((&binding["daily_tasks"], &binding["daily_tokens"]), (&json!(500), &json!(1_000_000)));
    (binding["color"], binding["daily_tasks"]) = (json!("#0b6e4f"), json!(7));
    assert_eq!(owner.post(&address, json!({"color": "#0B6E4F", "daily_tasks": 7})).await.ok(), binding);
    assert_eq!(owner.items("/audit").await[0]["detail"], "on a website: colour: none → #0b6e4f; daily tasks: 500 → 7");
    assert_eq!(owner.post(&address, json!({"color": null})).await.ok()["color"], Value::Null);
}

#[tokio::test]
async fn a_website_takes_only_settings_that_a_browser_reads_as_they_were_meant() {
    let (_app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let field_at_fault =
        async |body| owner.post(&agent.at("channels/website"), body).await.refused(422)["field"].take();

    for origin in [
        "*",
        "https://*.example.com",
        "shop.example",
        "https://shop.example/cart",
        "https://a@shop.example",
        "https://shop.example;script-src",
        "https://a.example https://b.example",
        "https://[::1]",
        "file:///",
    ] {
        assert_eq!(field_at_fault(json!({"origins": [origin]})).await, "origins", "{origin}");
    }
    for body in [json!({}), json!({"origins": []}), json!({"origins": vec![SITE; 21]})] {
        assert_eq!(field_at_fault(body).await, "origins");
    }
    assert_eq!(field_at_fault(json!({"origins": [SITE], "color": "red\";"})).await, "color");
    assert_eq!(field_at_fault(json!({"origins": [SITE], "daily_tokens": 0})).await, "daily_tokens");
    assert_eq!(owner.get(&agent.path()).await.ok()["channels"], json!([]));
}
