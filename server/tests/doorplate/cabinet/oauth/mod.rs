//! OAuth for partners. Stock clients go through it in `tools/interop/test_oauth.py`.

mod client_credentials;
mod consent;
mod discovery;
mod refreshing;

use std::{collections::BTreeMap, ops::Deref};

use reqwest::Method;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::Browser;
use crate::{
    door::Depot,
    harness::{Reply, TestApp, message},
};

const REDIRECT: &str = "https://app.example/back";
/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// An empty value leaves the parameter out.
type Fields<'a> = &'a [(&'a str, &'a str)];

/// An agent with OAuth on both channels, its partner at its page, and an app with no secret.
pub struct WithOauth {
    depot: Depot,
    pub browser: Browser,
    client: String,
}

impl Deref for WithOauth {
    type Target = Depot;

    fn deref(&self) -> &Depot {
        &self.depot
    }
}

impl WithOauth {
    async fn open() -> Self {
        Self::on(Depot::open().await).await
    }

    pub async fn on(depot: Depot) -> Self {
        depot.owner.post(&depot.agent.at("channels/mcp"), json!({})).await.ok();
        let browser = Browser::of_partner(&depot.app, &depot.partner.key).await;
        let mut on = Self { depot, browser, client: String::new() };
        on.switch("a2a", true).await;
        on.switch("mcp", true).await;
        on.client = text(&on.register(json!({"token_endpoint_auth_method": "none"})).await.ok(), "client_id");
        on
    }

    async fn switch(&self, channel: &str, on: bool) {
        let binding =
            self.owner.put(&self.agent.at(&format!("channels/{channel}/options")), json!({"oauth": on})).await;
        assert_eq!(binding.ok()["oauth"], on);
    }

    fn public_half(&self) -> &str {
        self.partner.key.split('.').nth(1).unwrap()
    }

    fn mcp_address(&self) -> String {
        format!("{}/mcp/agents/{}", self.app.origin, self.agent.id)
    }

    async fn register(&self, changes: Value) -> Reply {
        let mut client = json!({"client_name": "Assistant", "redirect_uris": [REDIRECT]});
        client.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.app.post("/oauth/register", client).await
    }

    /// The query of an authorization request.
    fn request(&self, changes: Fields<'_>) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.client),
            ("redirect_uri", REDIRECT),
            ("state", "a b&c"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        encoded(&usual, changes)
    }

    async fn allow(&self, changes: Fields<'_>) -> Reply {
        self.browser.call("partner/consent", &[("request", &self.request(changes))]).await
    }

    async fn code(&self, changes: Fields<'_>) -> String {
        let sent_to = Url::parse(&text(&self.allow(changes).await.ok(), "destination")).unwrap();
        sent_to.query_pairs().find(|(name, _)| name == "code").unwrap().1.into()
    }

    async fn redeem(&self, code: &str, changes: Fields<'_>) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("client_id", &self.client),
            ("code", code),
            ("redirect_uri", REDIRECT),
            ("code_verifier", VERIFIER),
        ];
        post_form(&self.app, "/oauth/token", encoded(&usual, changes)).await
    }

    /// The tokens of a new consent.
    pub async fn connect(&self) -> Value {
        self.redeem(&self.code(&[]).await, &[]).await.ok()
    }

    pub async fn refresh(&self, tokens: &Value, changes: Fields<'_>) -> Reply {
        let token = text(tokens, "refresh_token");
        let usual = [("grant_type", "refresh_token"), ("client_id", &self.client), ("refresh_token", &token)];
        post_form(&self.app, "/oauth/token", encoded(&usual, changes)).await
    }

    pub async fn trade_key(&self, changes: Fields<'_>) -> Reply {
        let usual = [
            ("grant_type", "client_credentials"),
            ("client_id", self.public_half()),
            ("client_secret", &self.partner.key),
        ];
        post_form(&self.app, "/oauth/token", encoded(&usual, changes)).await
    }

    /// On A2A and on MCP.
    async fn statuses_on(&self, replica: &TestApp, tokens: &Value) -> [u16; 2] {
        let token = text(tokens, "access_token");
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": message("bolts?")});
        let a2a = replica.with_token(&token).post(&self.agent.door(), call).await;
        let mcp = replica.mcp_client(&self.agent, &self.partner).with_key(&token).request("tools/list", json!({}));
        [a2a.status, Reply::to(mcp).await.status]
    }

    async fn statuses(&self, tokens: &Value) -> [u16; 2] {
        self.statuses_on(&self.app, tokens).await
    }

    async fn rotate(&self, overlap_seconds: i64) -> String {
        let rotation = json!({"overlap_seconds": overlap_seconds});
        text(&self.owner.post(&format!("{}/rotate", self.partner.path()), rotation).await.ok(), "key")
    }
}

pub fn text(object: &Value, name: &str) -> String {
    object[name].as_str().unwrap_or_else(|| panic!("no {name} in {object}")).into()
}

fn encoded(usual: Fields<'_>, changes: Fields<'_>) -> String {
    let fields: BTreeMap<_, _> = usual.iter().chain(changes).copied().collect();
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

async fn post_form(app: &TestApp, path: &str, body: String) -> Reply {
    let request = app.request(Method::POST, path).header("content-type", "application/x-www-form-urlencoded");
    Reply::to(request.body(body)).await
}

/// Such as `400 invalid_grant`.
#[track_caller]
pub fn refusal(reply: &Reply) -> String {
    format!("{} {}", reply.status, text(&reply.json(), "error"))
}
