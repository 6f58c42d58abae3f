use serde_json::{Value, json};
use types::AgentId;

use super::{WithOauth, refusal};
use crate::{door::Depot, harness::Reply};

const SERVER: &str = "/.well-known/oauth-authorization-server";
const RESOURCE: &str = "/.well-known/oauth-protected-resource";

/// All that a stranger learns about this id, with the id taken out.
async fn told_of(depot: &Depot, agent: AgentId) -> Vec<String> {
    let mut replies = Vec::new();
    for path in [format!("/mcp/agents/{agent}"), format!("/a2a/v1/agents/{agent}")] {
        replies.push(depot.app.get(&format!("{RESOURCE}{path}")).await);
        replies.push(depot.app.post(&path, json!({})).await);
        replies.push(depot.app.with_token("emt.made-up").post(&path, json!({})).await);
    }
    replies.iter().map(|reply| format!("{reply:?}").replace(&agent.to_string(), "")).collect()
}

#[tokio::test]
async fn nothing_names_oauth_until_a_switch_is_on_or_after_it_is_off_again() {
    let depot = Depot::open().await;
    let seen = async |depot: &Depot| -> (Value, Vec<String>, [Reply; 2]) {
        let mut card = depot.owner.card(&depot.agent).await;
        card["signatures"].take();
        let endpoints = [depot.app.get(SERVER).await, depot.app.post("/oauth/register", json!({})).await];
        (card, told_of(depot, depot.agent.id).await, endpoints)
    };
    let before = seen(&depot).await;
    assert!(!format!("{before:?}").to_lowercase().contains("oauth"));
    assert_eq!(before.2[0].refused(404), depot.app.get("/made-up").await.refused(404));

    let on = WithOauth::on(depot).await;
    let card = on.owner.card(&on.agent).await;
    assert_eq!(card["security"], json!([{"embedKey": []}, {"oauthClient": []}, {"oauthConsent": []}]));
    let token_url = &card["securitySchemes"]["oauthClient"]["flows"]["clientCredentials"]["tokenUrl"];
    assert_eq!(*token_url, on.app.get(SERVER).await.ok()["token_endpoint"]);
    assert_ne!(card["version"], before.0["version"]);

    on.switch("a2a", false).await;
    assert_eq!(seen(&on).await.0, before.0);
    on.switch("mcp", false).await;
    assert_eq!(seen(&on).await, before);
}

#[tokio::test]
async fn a_refusal_on_mcp_leads_to_the_metadata_and_reads_the_same_for_a_made_up_agent() {
    let on = WithOauth::open().await;
    let metadata = format!("{}{RESOURCE}/mcp/agents/{}", on.app.origin, on.agent.id);
    let refused = on.app.post(&on.mcp_address(), json!({})).await;
    let challenge = refused.header("www-authenticate");
    assert!(
        challenge.starts_with(&format!(r#"Bearer resource_metadata="{metadata}""#))
            && challenge.contains("X-Embed-Key")
    );
    assert_eq!(refused.header("access-control-expose-headers"), "www-authenticate");

    let resource = on.app.get(&metadata).await.ok();
    assert_eq!(resource["resource"], on.mcp_address());
    assert_eq!(resource["authorization_servers"], json!([on.app.get(SERVER).await.ok()["issuer"]]));
    assert_eq!(told_of(&on, on.agent.id).await, told_of(&on, AgentId::generate()).await);
}

#[tokio::test]
async fn registration_stores_nothing_and_takes_only_redirects_that_reach_an_app() {
    let on = WithOauth::open().await;
    let audit = on.owner.items("/audit").await;
    for good in ["https://app.example/back?to=1", "http://localhost:8976/back", "cursor://anysphere.cursor-mcp/back"] {
        let reply = on.register(json!({"redirect_uris": [good], "logo_uri": "https://app.example/logo.png"})).await;
        assert_eq!((reply.status, &reply.json()["redirect_uris"]), (201, &json!([good])));
    }
    let long = format!("https://app.example/{}", "x".repeat(1_500));
    for bad in [
        "http://app.example/",
        "JavaScript:alert(1)",
        "https://app.example/#x",
        "https://a@app.example/",
        "/back",
        &long,
    ] {
        assert_eq!(refusal(&on.register(json!({"redirect_uris": [bad]})).await), "400 invalid_redirect_uri", "{bad}");
    }
    assert_eq!(refusal(&on.register(json!({"redirect_uris": []})).await), "400 invalid_redirect_uri");
    for bad in [json!({"client_name": "a\nb"}), json!({"token_endpoint_auth_method": "private_key_jwt"})] {
        assert_eq!(refusal(&on.register(bad).await), "400 invalid_client_metadata");
    }
    assert_eq!((on.app.sql.count("consents").await, on.owner.items("/audit").await), (0, audit));
}

#[tokio::test]
async fn a_switch_needs_a_binding_that_can_have_it_and_goes_with_that_binding() {
    let on = WithOauth::open().await;
    let (a2a, mcp) = (on.agent.at("channels/a2a/options"), on.agent.at("channels/mcp/options"));
    assert_eq!(on.owner.put(&mcp, json!({"push": true})).await.refused(422)["field"], "push");
    assert_eq!(on.owner.put(&a2a, json!({"push": true})).await.ok()["oauth"], true);
    assert_eq!(on.owner.items("/audit").await[0]["detail"], "on A2A: push notifications on");

    on.owner.unpublish(&on.agent).await;
    on.owner.put(&a2a, json!({"oauth": true})).await.refused(409);
    let binding = on.owner.post(&on.agent.at("channels/a2a"), json!({})).await.ok();
    assert_eq!((&binding["oauth"], &binding["push"]), (&json!(false), &json!(false)));
}
