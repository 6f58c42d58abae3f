use serde_json::json;
use url::Url;

use super::{REDIRECT, WithOauth, refusal, text};
use crate::{
    cabinet::{Browser, between},
    door::seven_crates,
    harness::{answer_of, eventually, message},
};

const GEMINI: &str = "https://vertexaisearch.cloud.google.com/oauth-redirect";

#[tokio::test]
async fn a_partner_sees_what_an_app_asks_for_and_the_app_gets_that_alone() {
    let on = WithOauth::open().await;
    let resource = on.mcp_address();
    let led_to = on.app.get(&format!("/oauth/authorize?{}", on.request(&[("resource", &resource)]))).await;
    let (signed_out, page) =
        (on.app.get(led_to.header("location")).await, on.browser.get(led_to.header("location")).await);
    assert!(signed_out.text().contains("Sign in") && !signed_out.text().contains("Depot"));
    assert!(["Assistant", "app.example", "Depot on MCP"].iter().all(|shown| page.text().contains(shown)));
    assert_eq!((page.header("x-frame-options"), page.header("cross-origin-opener-policy")), ("DENY", "unsafe-none"));
    assert_eq!(on.app.sql.count("consents").await, 0);

    let sent_to = Url::parse(&text(&on.allow(&[("resource", &resource)]).await.ok(), "destination")).unwrap();
    let [code, state, issuer] = <[_; 3]>::try_from(Vec::from_iter(sent_to.query_pairs())).unwrap().map(|pair| pair.1);
    assert!(sent_to.as_str().starts_with(&format!("{REDIRECT}?code=")));
    assert_eq!((&*state, &*issuer), ("a b&c", &*on.app.origin));
    let door = format!("{}{}", on.app.origin, on.agent.door());
    assert_eq!(refusal(&on.redeem(&code, &[("resource", &door)]).await), "400 invalid_target");
    let tokens = on.redeem(&code, &[]).await.ok();
    assert_eq!(on.statuses(&tokens).await, [401, 200]);

    let entry = &on.owner.items("/audit").await[0];
    assert_eq!((&entry["action"], &entry["via"]), (&json!("partner.consented"), &json!("partner")));
    assert_eq!(entry["detail"], "“Assistant”, at app.example; from 127.0.0.1");
}

#[tokio::test]
async fn a_code_works_once_and_only_for_its_client_redirect_and_verifier() {
    let on = WithOauth::open().await;
    let other = text(&on.register(json!({"token_endpoint_auth_method": "none"})).await.ok(), "client_id");
    let code = on.code(&[]).await;
    for changes in [
        ("redirect_uri", "https://app.example/other"),
        ("code_verifier", &"x".repeat(43)),
        ("code_verifier", ""),
        ("client_id", &other),
        ("code", "ema.made-up"),
    ] {
        assert_eq!(refusal(&on.redeem(&code, &[changes]).await), "400 invalid_grant", "{changes:?}");
    }
    let tokens = on.redeem(&code, &[]).await.ok();
    assert_eq!(on.statuses(&tokens).await, [200, 200]);

    assert_eq!(refusal(&on.redeem(&code, &[]).await), "400 invalid_grant");
    assert_eq!(on.statuses(&tokens).await, [401, 401]);
    assert_eq!(refusal(&on.refresh(&tokens, &[]).await), "400 invalid_grant");
    assert!(text(&on.owner.items("/audit").await[0], "detail").ends_with("its code was used twice"));
}

#[tokio::test]
async fn of_several_who_send_one_code_at_once_only_one_gets_tokens() {
    let on = WithOauth::open().await;
    let code = on.code(&[]).await;
    let replies = futures::future::join_all((0..8).map(|_| on.redeem(&code, &[]))).await;
    let mut statuses = Vec::from_iter(replies.iter().map(|reply| reply.status));
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 400, 400, 400, 400, 400, 400, 400]);
}

#[tokio::test]
async fn a_code_lasts_five_minutes() {
    let on = WithOauth::open().await;
    let code = on.code(&[]).await;
    on.app.sql.run("UPDATE consents SET expires_at = expires_at - 300000").await;
    assert_eq!(refusal(&on.redeem(&code, &[]).await), "400 invalid_grant");
}

#[tokio::test]
async fn a_bad_request_gets_no_code_and_sends_the_browser_nowhere() {
    let on = WithOauth::open().await;
    let made_up = format!("{}/mcp/agents/{}", on.app.origin, types::AgentId::generate());
    for (changes, error) in [
        (("redirect_uri", "https://elsewhere.example/back"), None),
        (("client_id", "https://elsewhere.example/client.json"), None),
        (("code_challenge", ""), Some("invalid_request")),
        (("code_challenge_method", "plain"), Some("invalid_request")),
        (("response_type", "token"), Some("unsupported_response_type")),
        (("resource", &made_up), Some("invalid_target")),
    ] {
        let page = on.browser.get(&format!("/partner/consent?{}", on.request(&[changes]))).await;
        assert_eq!((page.status, page.header("location")), (if error.is_some() { 200 } else { 422 }, ""));
        assert_eq!(between(page.text(), "back?error=", '&').first().copied(), error, "{changes:?}");
        assert!(!page.text().contains("elsewhere.example"));
        assert_eq!(on.allow(&[changes]).await.status, 422, "{changes:?}");
    }
    let from_another_site = on.browser.form("partner/consent", &[("request", &on.request(&[]))]);
    assert_eq!(from_another_site.header("sec-fetch-site", "cross-site").send().await.unwrap().status(), 403);
    assert_eq!(on.app.sql.count("consents").await, 0);
}

#[tokio::test]
async fn an_app_that_was_given_a_secret_must_show_it() {
    let on = WithOauth::open().await;
    let client = on.register(json!({})).await.ok();
    let (id, secret) = (text(&client, "client_id"), text(&client, "client_secret"));
    let code = on.code(&[("client_id", &id)]).await;
    for wrong in ["", &on.partner.key] {
        assert_eq!(
            refusal(&on.redeem(&code, &[("client_id", &id), ("client_secret", wrong)]).await),
            "401 invalid_client"
        );
    }
    let tokens = on.redeem(&code, &[("client_id", &id), ("client_secret", &secret)]).await.ok();
    assert_eq!(on.statuses(&tokens).await, [200, 200]);
}

#[tokio::test]
async fn the_key_is_a_client_for_gemini_enterprise_with_no_registration() {
    let on = WithOauth::open().await;
    let (id, back, secret) =
        (("client_id", on.public_half()), ("redirect_uri", GEMINI), ("client_secret", &*on.partner.key));
    let request = [id, back, ("code_challenge", ""), ("code_challenge_method", ""), ("access_type", "offline")];
    let birch = Browser::of_partner(&on.app, &on.owner.create_partner("Birch", &[&on.agent]).await.key).await;
    assert_eq!(birch.call("partner/consent", &[("request", &on.request(&request))]).await.status, 422);
    assert_eq!(on.allow(&[id]).await.status, 422);

    let code = on.code(&request).await;
    assert_eq!(refusal(&on.redeem(&code, &[id, back, ("code_verifier", "")]).await), "401 invalid_client");
    assert_eq!(refusal(&on.redeem(&code, &[id, back, secret]).await), "400 invalid_grant");
    let tokens = on.redeem(&code, &[id, back, secret, ("code_verifier", "")]).await.ok();
    for _ in 0..2 {
        assert_eq!(on.statuses(&on.refresh(&tokens, &[id, secret]).await.ok()).await, [200, 200]);
    }
    assert_eq!(refusal(&on.refresh(&tokens, &[id]).await), "401 invalid_client");
}

#[tokio::test]
async fn disconnecting_an_app_ends_its_tokens_and_its_stream_and_no_other_app_s() {
    let on = WithOauth::open().await;
    let (kept, ended) = (on.connect().await, on.connect().await);
    let (other, provider) = (on.app.replica().await, on.model().await);
    provider.will(seven_crates());
    let mut stream = on.alder.on(&other).with_key(&text(&ended, "access_token")).stream(message("bolts?")).await;
    let task = stream.task().await;
    stream.piece().await;
    let page = on.browser.get("/partner/apps").await;
    let latest = [("id", between(page.text(), "<tr data-key=\"", '"')[0])];

    let birch = Browser::of_partner(&on.app, &on.owner.create_partner("Birch", &[&on.agent]).await.key).await;
    assert!(!birch.get("/partner/apps").await.text().contains("Assistant"));
    assert_eq!(birch.call("partner/disconnect", &latest).await.status, 404);
    on.browser.call("partner/disconnect", &latest).await.ok();

    assert_eq!(stream.rest().await[0]["error"]["code"], -32041);
    assert_eq!(on.statuses_on(&other, &ended).await, [401, 401]);
    assert_eq!(refusal(&on.refresh(&ended, &[]).await), "400 invalid_grant");
    provider.release();
    let still = on.alder.with_key(&text(&kept, "access_token"));
    eventually("the turn completes", async || answer_of(&still.get(&task).await) == "Seven crates").await;
}

#[tokio::test]
async fn a_partner_may_allow_only_so_many_apps_an_hour() {
    let on = WithOauth::open().await;
    for _ in 0..60 {
        on.allow(&[]).await.ok();
    }
    assert_eq!(on.allow(&[]).await.status, 429);
}
