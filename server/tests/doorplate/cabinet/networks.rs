//! A partner that is tied to networks.

use reqwest::{Method, RequestBuilder};
use serde_json::json;

use super::{
    Browser,
    oauth::{WithOauth, refusal, text},
};
use crate::{
    door::{Depot, seven_crates},
    harness::{Reply, TestApp, message},
};

async fn status_from(address: &str, request: RequestBuilder) -> u16 {
    Reply::to(request.header("x-forwarded-for", address)).await.status
}

#[tokio::test]
async fn its_key_its_tokens_and_its_page_work_only_from_there() {
    let on = WithOauth::on(Depot::on(TestApp::without_accounts(&["--trusted-proxies=127.0.0.1"]).await).await).await;
    let tokens = on.connect().await;
    on.owner.update_partner(&on.partner, json!({"allowed_networks": ["203.0.113.0/24", "2001:db8::/32"]})).await;
    let (key, stranger) = (&on.partner.key, Browser::stranger(&on.app, on.owner.team));

    for (address, is_allowed) in [
        ("203.0.113.9", true),
        ("::ffff:203.0.113.9", true),
        ("2001:db8::7", true),
        ("198.51.100.7", false),
        ("203.0.113.9, 198.51.100.7", false),
    ] {
        let mut requests = vec![
            on.app.with_token(key).request(Method::GET, "/partner/usage.json"),
            stranger.form("partner/sign-in", &[("key", key)]),
        ];
        for presented in [key, &text(&tokens, "access_token")] {
            requests.extend([
                on.alder.with_key(presented).request("SendMessage", message("bolts?")),
                on.app.mcp_client(&on.agent, &on.partner).with_key(presented).request("tools/list", json!({})),
                on.app
                    .with_token(presented)
                    .request(Method::GET, &format!("{}/.well-known/agent-card.json", on.agent.door())),
            ]);
        }
        for request in requests {
            assert_eq!(status_from(address, request).await, if is_allowed { 200 } else { 401 }, "{address}");
        }
        let page = status_from(address, on.browser.request(Method::GET, "/partner")).await;
        assert_eq!(page, if is_allowed { 200 } else { 303 }, "{address}");
    }
    assert_eq!(refusal(&on.trade_key(&[]).await), "401 invalid_client");
    assert_eq!(refusal(&on.refresh(&tokens, &[]).await), "400 invalid_grant");

    let invited = on.owner.post(&format!("{}/invitation", on.partner.path()), json!({})).await.ok();
    let link = text(&invited, "invitation_url");
    let accept = || stranger.form("partner/accept", &[("token", link.split_once("?token=").unwrap().1)]);
    assert_eq!([status_from("198.51.100.7", accept()).await, status_from("203.0.113.9", accept()).await], [403, 200]);
}

#[tokio::test]
async fn a_narrower_list_ends_a_stream_and_only_a_trusted_proxy_names_the_address() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut stream = depot.alder.stream(message("bolts?")).await;
    stream.piece().await;

    depot.owner.update_partner(&depot.partner, json!({"allowed_networks": ["203.0.113.9"]})).await;

    assert_eq!(stream.rest().await[0]["error"]["code"], -32041);
    let list = || depot.alder.request("ListTasks", json!({}));
    assert_eq!(status_from("203.0.113.9", list()).await, 401);
    depot.owner.update_partner(&depot.partner, json!({"allowed_networks": []})).await;
    assert_eq!(status_from("203.0.113.9", list()).await, 200);
    provider.release();
}

#[tokio::test]
async fn networks_and_push_origins_are_checked_spelled_one_way_and_audited() {
    let depot = Depot::open().await;
    let lists = json!({
        "allowed_networks": [" 203.0.113.9/24", "203.0.113.0/24", "2001:DB8::1"],
        "push_origins": ["HTTPS://Hooks.example:443/"],
    });
    let partner = depot.owner.update_partner(&depot.partner, lists).await;
    assert_eq!(partner["allowed_networks"], json!(["203.0.113.0/24", "2001:db8::1/128"]));
    assert_eq!(partner["push_origins"], json!(["https://hooks.example"]));
    let detail = "networks: 203.0.113.0/24 2001:db8::1/128; push origins: https://hooks.example";
    assert_eq!(depot.owner.items("/audit").await[0]["detail"], detail);

    for (field, bad) in [
        ("allowed_networks", "office"),
        ("allowed_networks", "203.0.113.0/33"),
        ("push_origins", "https://hooks.example/path"),
        ("push_origins", "https://*.example"),
    ] {
        assert_eq!(depot.owner.patch(&depot.partner.path(), json!({field: [bad]})).await.refused(422)["field"], field);
        let new = json!({"name": "Birch", "agents": [], field: [bad]});
        assert_eq!(depot.owner.post("/partners", new).await.refused(422)["field"], field);
    }
}
