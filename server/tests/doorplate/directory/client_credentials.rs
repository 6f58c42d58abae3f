//! Counterparties that take OAuth tokens.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form, Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    front, path_of,
    remote::{KEY, Remote},
};
use crate::harness::{Owner, TestApp, answer_of};

const SECRET: &str = "client-secret-of-the-team";

/// A token server. Its agent takes only the newest token.
#[derive(Clone)]
struct Issuer {
    token_url: String,
    remote: Remote,
    state: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    issued: Vec<HashMap<String, String>>,
    refused: usize,
    wants_secret_in_body: bool,
    issues_expired: bool,
    is_down: bool,
}

impl Issuer {
    async fn start(kept: Kept) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let token_url = format!("http://{}/token", listener.local_addr().unwrap());
        let issuer = Self { token_url, remote: Remote::start().await, state: Arc::new(Mutex::new(kept)) };
        let routes = Router::new().route("/token", post(issue)).with_state(issuer.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        issuer
    }

    fn client(&self, secret: &str) -> Value {
        json!({"token_url": self.token_url, "client_id": "door", "client_secret": secret, "scope": "stock/read a2a",
            "audience": "https://depot.example"})
    }

    async fn add_to(&self, owner: &Owner) -> Value {
        owner.post("/counterparties", json!({"url": self.remote.link(), "oauth": self.client(SECRET)})).await.ok()
    }

    fn issued(&self) -> usize {
        self.state.lock().issued.len()
    }
}

async fn issue(
    State(issuer): State<Issuer>,
    headers: HeaderMap,
    Form(form): Form<HashMap<String, String>>,
) -> (StatusCode, Json<Value>) {
    let mut kept = issuer.state.lock();
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("door:{SECRET}")));
    let is_known = match kept.wants_secret_in_body {
        true => form.get("client_secret").is_some_and(|secret| secret == SECRET),
        false => headers.get("authorization").is_some_and(|value| *value == basic),
    };
    if kept.is_down {
        return (StatusCode::SERVICE_UNAVAILABLE, Json(json!({})));
    }
    if !is_known {
        kept.refused += 1;
        let refusal =
            json!({"error": "invalid_client", "error_description": "No client has wrong-secret.\r\nTrace: 7"});
        return (StatusCode::UNAUTHORIZED, Json(refusal));
    }
    kept.issued.push(form);
    let token = format!("token-{}", kept.issued.len());
    issuer.remote.accept_only(&token);
    let expires_in = if kept.issues_expired { 0 } else { 3_599 };
    (StatusCode::OK, Json(json!({"access_token": token, "token_type": "Bearer", "expires_in": expires_in})))
}

#[tokio::test]
async fn calls_share_one_token_and_one_that_is_withdrawn_is_replaced_unnoticed() {
    let ((app, owner), issuer) = (TestApp::with_owner().await, Issuer::start(Kept::default()).await);
    let added = issuer.add_to(&owner).await;
    let (_, alder) = front(&app, &owner, &added).await;
    let before = issuer.issued();
    let ask_five = async || {
        for task in join_all((0..5).map(|_| alder.ask("bolts?"))).await {
            assert_eq!(answer_of(&task), "Seven crates");
        }
    };

    ask_five().await;
    assert_eq!(issuer.issued(), before + 1);
    issuer.remote.accept_only("another");
    ask_five().await;
    assert_eq!(issuer.issued(), before + 2);

    let form = issuer.state.lock().issued[0].clone();
    let sent = ["grant_type", "scope", "audience"].map(|name| form[name].as_str());
    assert_eq!(sent, ["client_credentials", "stock/read a2a", "https://depot.example"]);
    assert_eq!((&added["has_key"], &added["oauth"]["client_id"]), (&json!(true), &json!("door")));
    assert!(!format!("{added} {}", owner.get("/audit").await.text()).contains(SECRET));
}

#[tokio::test]
async fn an_expired_token_is_renewed_in_the_way_that_worked_and_an_outage_is_named() {
    let kept = Kept { wants_secret_in_body: true, issues_expired: true, ..Kept::default() };
    let ((app, owner), issuer) = (TestApp::with_owner().await, Issuer::start(kept).await);
    let added = issuer.add_to(&owner).await;
    let (_, alder) = front(&app, &owner, &added).await;

    for _ in 0..3 {
        assert_eq!(answer_of(&alder.ask("bolts?").await), "Seven crates");
    }
    // Once when it was saved, and once at the first call.
    assert_eq!((issuer.issued(), issuer.state.lock().refused), (4, 2));
    assert_eq!(issuer.remote.calls("message/stream").len(), 3);

    issuer.state.lock().is_down = true;
    let refusal = owner.post(&format!("{}/messages", path_of(&added)), json!({"text": "bolts?"})).await.refused(424);
    assert!(refusal["detail"].as_str().unwrap().contains("the token server answered HTTP 503"), "{refusal}");
    assert_eq!(owner.get(&path_of(&added)).await.ok()["standing"], "trusted");
}

#[tokio::test]
async fn credentials_that_do_not_work_are_refused_when_they_are_saved() {
    let ((app, owner), issuer) = (TestApp::with_owner().await, Issuer::start(Kept::default()).await);
    let new = |oauth: Value| json!({"url": issuer.remote.link(), "oauth": oauth});

    let wrong = owner.post("/counterparties", new(issuer.client("wrong-secret"))).await.refused(422);
    assert_eq!(wrong["field"], "oauth.client_secret");
    assert!(wrong["detail"].as_str().unwrap().ends_with("invalid_client: No client has [secret]."), "{wrong}");
    let both = json!({"url": issuer.remote.link(), "oauth": issuer.client(SECRET), "key": KEY});
    assert_eq!(owner.post("/counterparties", both).await.refused(422)["field"], "key");
    let private = app.other_team().await.post("/counterparties", new(issuer.client(SECRET))).await.refused(422);
    assert!(private["field"] == "oauth.token_url" && private["detail"].to_string().contains("private"), "{private}");

    assert_eq!((owner.items("/counterparties").await.len(), issuer.issued()), (0, 0));
}

#[tokio::test]
async fn tokens_go_to_no_new_origin_and_a_key_replaces_them() {
    let ((_app, owner), issuer) = (TestApp::with_owner().await, Issuer::start(Kept::default()).await);
    let (path, elsewhere) = (path_of(&issuer.add_to(&owner).await), Remote::start().await);

    for moved in [json!({"url": elsewhere.link()}), json!({"endpoint": elsewhere.link(), "key": ""})] {
        assert_eq!(owner.patch(&path, moved).await.refused(422)["field"], "oauth.client_secret");
    }
    assert_eq!(elsewhere.card_reads(), 0);

    let keyed = owner.patch(&path, json!({"key": KEY})).await.ok();
    assert_eq!((&keyed["has_key"], &keyed["oauth"]), (&json!(true), &Value::Null));
    assert_eq!(owner.patch(&path, json!({"oauth": issuer.client(SECRET)})).await.ok()["oauth"]["client_id"], "door");
    assert_eq!(owner.patch(&path, json!({"oauth": null})).await.ok()["has_key"], false);
}
