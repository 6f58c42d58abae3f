use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::harness::{Reply, TestApp};

#[tokio::test]
async fn a_body_that_is_not_a_json_object_is_a_400() {
    let (_app, owner) = TestApp::with_owner().await;
    let deep = format!(r#"{{"engine": {{"kind": "lookup", "x": {}}}}}"#, "[".repeat(100_000));
    for body in [&b"{"[..], b"name=Depot", br#"["Depot", "Deliveries."]"#, b"{\"name\": \"\xff\"}", deep.as_bytes()] {
        Reply::to(owner.request(Method::POST, "/agents").body(body.to_vec())).await.refused(400);
    }
    Reply::to(owner.request(Method::PATCH, "/team").body("{} {}")).await.refused(400);
}

#[tokio::test]
async fn a_file_saved_on_windows_is_read_whatever_its_content_type() {
    let (_app, owner) = TestApp::with_owner().await;
    let body = "\u{feff}\r\n{\r\n\"name\": \"Depot\",\r\n\"description\": \"Deliveries.\"\r\n}\r\n";
    assert_eq!(Reply::to(owner.request(Method::POST, "/agents").body(body)).await.status, 201);
}

#[tokio::test]
async fn an_unfit_field_is_named_in_a_short_problem() {
    let (_app, owner) = TestApp::with_owner().await;
    let with = |field: &str, value| {
        let mut agent = json!({"name": "Depot", "description": "Deliveries."});
        agent[field] = value;
        agent
    };
    for (path, body, field) in [
        ("/agents", json!({"description": "Deliveries."}), "name"),
        ("/agents", with("name", json!(7)), "name"),
        ("/agents", with("name", json!("De\0pot")), "name"),
        ("/agents", with("name", json!("De\npot")), "name"),
        ("/agents", with("name", json!("x".repeat(201))), "name"),
        ("/agents", with("instructions", json!("\0")), "instructions"),
        ("/agents", with("state", json!("x".repeat(100_000))), "state"),
        ("/agents", with("colour", json!("red")), "colour"),
        ("/agents", with("engine", json!({"kind": "model", "model": "large"})), "engine.connection"),
        ("/agents", with("engine", json!({"kind": "magic"})), "engine.kind"),
        ("/skills", with("body", json!("x".repeat(8_000_001))), "body"),
        ("/partners", json!({"name": "Carrier", "agents": ["depot"]}), "agents[0]"),
        ("/partners", json!({"name": "Carrier", "agents": [], "expires_at": "tomorrow"}), "expires_at"),
        ("/partners", json!({"name": "Carrier", "agents": [], "monthly_tokens": 1e30}), "monthly_tokens"),
    ] {
        let reply = owner.post(path, body).await;
        assert_eq!(reply.refused(422)["field"], field);
        assert!(reply.body.len() < 1000);
    }
    assert!(owner.items("/audit?via=api").await.is_empty());
}

#[tokio::test]
async fn an_unfit_or_misspelt_query_parameter_is_named() {
    let (_app, owner) = TestApp::with_owner().await;
    for query in ["limit=0", "limit=many", "cursor=x", "search=%00", "action=%00", "via=post", "since=1", "actors=me"] {
        let refusal = owner.get(&format!("/audit?{query}")).await.refused(422);
        assert_eq!(refusal["field"], query.split('=').next().unwrap());
    }
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_before_it_is_sent() {
    let (app, owner) = TestApp::with_owner().await;
    let mut socket = tokio::net::TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap();
    let (token, length) = (&owner.token, (32 << 20) + 1);
    let head = format!(
        "POST /skills HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
    );
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[tokio::test]
async fn unknown_addresses_ids_and_methods_are_problems() {
    let (_app, owner) = TestApp::with_owner().await;
    for address in ["/agent", "/agents/7", "/agents/%00", "/agents/%ff/card"] {
        owner.get(address).await.refused(404);
    }
    let reply = owner.delete("/agents").await;
    reply.refused(405);
    assert!(reply.header("allow").contains("POST"));
}
