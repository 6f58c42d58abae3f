use reqwest::Method;
use serde_json::json;

use super::{WithOauth, refusal, text};
use crate::{cabinet::Browser, harness::Reply};

#[tokio::test]
async fn a_key_buys_a_token_that_calls_as_the_same_partner_on_any_replica() {
    let on = WithOauth::open().await;
    let request = on.app.request(Method::POST, "/oauth/token").basic_auth(on.public_half(), Some(&on.partner.key));
    let by_basic = Reply::to(request.body("grant_type=client_credentials&scope=anything")).await;
    assert_eq!((by_basic.header("cache-control"), by_basic.header("access-control-allow-origin")), ("no-store", "*"));

    let (other, task) = (on.app.replica().await, on.alder.ask("bolts?").await);
    for tokens in [by_basic.ok(), on.trade_key(&[]).await.ok()] {
        assert_eq!((&tokens["token_type"], &tokens["expires_in"]), (&json!("Bearer"), &json!(3600)));
        assert!(tokens["refresh_token"].is_null());
        assert_eq!(on.statuses_on(&other, &tokens).await, [200, 200]);
        assert_eq!(on.alder.with_key(&text(&tokens, "access_token")).get(&task).await["id"], task["id"]);
    }
}

#[tokio::test]
async fn whatever_stops_a_key_stops_its_tokens_on_the_next_request_to_another_replica() {
    let on = WithOauth::open().await;
    let other = on.app.replica().await;
    let both = [on.trade_key(&[]).await.ok(), on.connect().await];
    let expect = async |status: u16| {
        for tokens in &both {
            assert_eq!(on.statuses_on(&other, tokens).await, [status; 2]);
        }
    };

    expect(200).await;
    on.owner.update_partner(&on.partner, json!({"paused": true})).await;
    expect(401).await;
    assert_eq!(refusal(&on.trade_key(&[]).await), "401 invalid_client");
    assert_eq!(refusal(&on.refresh(&both[1], &[]).await), "400 invalid_grant");
    on.owner.update_partner(&on.partner, json!({"paused": false, "agents": []})).await;
    expect(404).await;
    on.owner.update_partner(&on.partner, json!({"agents": [on.agent.id]})).await;
    on.rotate(3_600).await;
    expect(200).await;
    let key = on.rotate(0).await;
    expect(401).await;
    assert_eq!(refusal(&on.refresh(&both[1], &[]).await), "400 invalid_grant");

    let latest = on.trade_key(&[("client_secret", &key)]).await.ok();
    assert_eq!(on.statuses_on(&other, &latest).await, [200, 200]);
    on.owner.revoke_partner(&on.partner).await;
    assert_eq!(on.statuses_on(&other, &latest).await, [401, 401]);
}

#[tokio::test]
async fn a_token_is_taken_only_where_the_switch_is_on_and_only_at_its_resource() {
    let on = WithOauth::open().await;
    let (for_all, for_mcp) =
        (on.trade_key(&[]).await.ok(), on.trade_key(&[("resource", &on.mcp_address())]).await.ok());
    assert_eq!(on.statuses(&for_mcp).await, [401, 200]);

    let second = on.owner.create_agent("Second").await;
    on.owner.post(&second.at("channels/mcp"), json!({})).await.ok();
    on.owner.put(&second.at("channels/mcp/options"), json!({"oauth": true})).await.ok();
    on.owner.update_partner(&on.partner, json!({"agents": [on.agent.id, second.id]})).await;
    for (tokens, status) in [(&for_all, 200), (&for_mcp, 401)] {
        let client = on.app.mcp_client(&second, &on.partner).with_key(&text(tokens, "access_token"));
        assert_eq!(Reply::to(client.request("tools/list", json!({}))).await.status, status);
    }

    on.owner.delete_agent(&second).await;
    on.switch("mcp", false).await;
    assert_eq!(on.statuses(&for_all).await, [200, 401]);
    assert_eq!(refusal(&on.trade_key(&[("resource", &on.mcp_address())]).await), "400 invalid_target");
    on.switch("a2a", false).await;
    assert_eq!(on.statuses(&for_all).await, [401, 401]);
    assert_eq!(refusal(&on.trade_key(&[]).await), "400 unauthorized_client");
    assert_eq!(on.statuses(&json!({"access_token": on.partner.key})).await, [200, 200]);
}

#[tokio::test]
async fn a_token_is_no_key_and_nothing_else_is_a_token() {
    let on = WithOauth::open().await;
    let tokens = on.connect().await;
    let (access, refresh) = (text(&tokens, "access_token"), text(&tokens, "refresh_token"));

    let stranger = Browser::stranger(&on.app, on.owner.team);
    assert_eq!(stranger.call("partner/sign-in", &[("key", &access)]).await.status, 401);
    assert_eq!(refusal(&on.trade_key(&[("client_secret", &access)]).await), "401 invalid_client");
    assert_eq!(on.app.with_token(&access).get("/agents").await.status, 401);
    for forged in [refresh.replacen("emr", "emt", 1), refresh, access[..access.len() - 4].into(), on.client.clone()] {
        assert_eq!(on.statuses(&json!({"access_token": forged})).await, [401, 401]);
    }
}

#[tokio::test]
async fn a_bad_token_request_is_told_why_and_a_bad_client_is_told_nothing() {
    let on = WithOauth::open().await;
    let birch = on.owner.create_partner("Birch", &[&on.agent]).await;
    let wrong_secret = on.trade_key(&[("client_secret", &format!("{}x", on.partner.key))]).await;
    assert_eq!(refusal(&wrong_secret), "401 invalid_client");
    for changes in [("client_secret", &*birch.key), ("client_secret", ""), ("client_id", "pppppppppppppppp")] {
        assert_eq!(on.trade_key(&[changes]).await, wrong_secret);
    }
    for (changes, expected) in [
        (("grant_type", "password"), "400 unsupported_grant_type"),
        (("grant_type", ""), "400 invalid_request"),
        (("client_id", &on.client), "400 unauthorized_client"),
        (("resource", &on.mcp_address().replace("127.0.0.1", "elsewhere.example")), "400 invalid_target"),
        (("scope", &"x".repeat(20_000)), "400 invalid_request"),
    ] {
        assert_eq!(refusal(&on.trade_key(&[changes]).await), expected);
    }
}

#[tokio::test]
async fn a_token_for_mcp_fetches_the_files_that_a_result_links_to() {
    let on = WithOauth::open().await;
    let task = text(&on.alder.ask("bolts?").await, "id");
    let address = format!("{}/tasks/{task}/files/{}", on.agent.door(), on.app.sql.add_file(&task, "Bolts").await);
    let token = text(&on.trade_key(&[("resource", &on.mcp_address())]).await.ok(), "access_token");

    assert_eq!(on.app.with_token(&token).get(&address).await.text(), "Bolts");
}
