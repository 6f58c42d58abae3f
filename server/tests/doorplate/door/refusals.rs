use serde_json::{Value, json};
use types::AgentId;

use super::Depot;
use crate::harness::{Agent, Reply, message, message_with};

#[tokio::test]
async fn every_bad_key_gets_one_401_that_names_the_scheme_whether_or_not_the_agent_exists() {
    let Depot { app, owner, agent, partner, alder } = Depot::open().await;
    let mut keys =
        vec![String::new(), "emk.x".into(), format!("emk.{}.secret", "p".repeat(16)), format!("{}x", partner.key)];
    let revoked = owner.create_partner("Revoked", &[&agent]).await;
    owner.revoke_partner(&revoked).await;
    let paused = owner.create_partner("Paused", &[&agent]).await;
    owner.update_partner(&paused, json!({"paused": true})).await;
    keys.extend([revoked.key, paused.key, owner.token.clone()]);
    let nowhere = app.caller(&Agent { id: AgentId::generate() }, &partner);

    let expected = alder.with_key("").call("message/stream", message("bolts?")).await;

    assert_eq!((expected.status, expected.header("content-type")), (401, "application/json"));
    assert!(expected.header("www-authenticate").contains("X-Embed-Key") && expected.text().contains("X-Embed-Key"));
    assert_eq!(expected.json()["id"], 1);
    for key in &keys {
        for caller in [&alder, &nowhere] {
            assert_eq!(caller.with_key(key).call("message/stream", message("bolts?")).await, expected, "{key}");
        }
    }
}

#[tokio::test]
async fn a_key_expires_without_any_change_to_settings() {
    let Depot { owner, partner, alder, app: _app, .. } = Depot::open().await;
    let soon = types::Timestamp::now() + std::time::Duration::from_secs(2);
    owner.update_partner(&partner, json!({"expires_at": soon})).await;

    crate::harness::eventually("the key is refused", async || alder.call("ListTasks", json!({})).await.status == 401)
        .await;

    assert!(types::Timestamp::now() >= soon);
}

#[tokio::test]
async fn a_good_key_gets_one_404_wherever_nobody_answers_it() {
    let Depot { app, owner, agent, partner, alder } = Depot::open().await;
    let call = async |agent: &Agent| app.caller(agent, &partner).call("SendMessage", message("bolts?")).await;
    let expected = call(&Agent { id: AgentId::generate() }).await;
    assert_eq!(expected.status, 404);

    let not_granted = owner.create_agent("Office").await;
    owner.publish(&not_granted).await;
    assert_eq!(call(&not_granted).await, expected);
    for state in ["off", "archived"] {
        owner.update_agent(&agent, json!({"state": state})).await;
        assert_eq!(call(&agent).await, expected);
    }
    owner.update_agent(&agent, json!({"state": "on"})).await;
    alder.ask("bolts?").await;
    owner.unpublish(&agent).await;
    assert_eq!(call(&agent).await, expected);
    owner.publish(&agent).await;
    owner.delete_agent(&agent).await;
    assert_eq!(call(&agent).await, expected);
}

#[tokio::test]
async fn refusals_of_links_and_keys_carry_no_request_id_to_tell_them_apart() {
    let Depot { app, alder, .. } = Depot::open().await;
    let link = app.request(reqwest::Method::GET, &app.made_up_link());

    for request in [link, alder.with_key("").post()] {
        assert_eq!(request.send().await.unwrap().headers().get("x-request-id"), None);
    }
}

#[tokio::test]
async fn what_the_card_calls_absent_gets_the_protocols_own_error() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let with_part = |part| message_with("", json!({"parts": [part]}));
    let cases = [
        ("CreateTaskPushNotificationConfig", json!({}), -32003),
        ("tasks/pushNotificationConfig/get", json!({}), -32003),
        ("GetExtendedAgentCard", json!({}), -32004),
        ("agent/getAuthenticatedExtendedCard", json!({}), -32007),
        ("tasks/list", json!({}), -32601),
        ("SendMessage", with_part(json!({"url": "https://files.example.com/a.pdf"})), -32005),
        ("SendMessage", with_part(json!({"raw": "AAAA"})), -32005),
        ("SendMessage", message_with("bolts?", json!({"taskId": "never-issued-8"})), -32001),
    ];

    for (method, params, code) in cases {
        assert_eq!(alder.error_code(method, params).await, code, "{method}");
    }
    let future = Reply::to(alder.request("SendMessage", message("bolts?")).header("A2A-Version", "7.0")).await;
    assert_eq!(future.json()["error"]["code"], -32009);
    assert_eq!(alder.result("ListTasks", json!({})).await["totalSize"], 0);
}

#[tokio::test]
async fn bad_input_is_named_and_nothing_is_stored() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let call =
        |params: Value| json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params}).to_string();
    let deep = call(message_with("", json!({"parts": [{"data": "DEEP"}]})));
    let cases = [
        (r#"{"jsonrpc":"2.0","#.into(), 200, -32700, "not valid JSON"),
        (call(message_with("", json!({"parts": "bolts?"}))), 200, -32602, "params.message.parts"),
        (deep.replace("\"DEEP\"", &format!("{}{}", "[".repeat(9_000), "]".repeat(9_000))), 200, -32600, "64 levels"),
        (call(message("a\0b")), 200, -32602, "NUL"),
        (call(message(&"bolts ".repeat(1 << 20))), 413, -32600, "4 MiB"),
    ];

    for (body, status, code, naming) in cases {
        let reply = Reply::to(alder.post().body(body)).await;
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (status, &json!(code)), "{}", reply.text());
        assert!(reply.text().contains(naming), "{}", reply.text());
    }
    assert_eq!(alder.result("ListTasks", json!({})).await["totalSize"], 0);
}

#[tokio::test]
async fn a_large_message_and_a_data_part_are_kept_whole() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let parts = json!([{"text": "bolts ".repeat(180_000)}, {"data": {"note": "a\0b", "count": 7}}]);

    let task = alder.send(message_with("", json!({"parts": parts}))).await;

    assert_eq!(alder.get(&task).await["history"][0]["parts"], parts);
}

#[tokio::test]
async fn a_body_that_is_held_back_past_a_revocation_is_refused() {
    let Depot { alder, owner, partner, app: _app, .. } = Depot::open().await;
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": message("bolts?")});
    let (chunks, body) = futures::channel::mpsc::unbounded::<std::io::Result<String>>();
    let hold_back = async move {
        chunks.unbounded_send(Ok(" ".into())).unwrap();
        let was_let_in = async || owner.get(&partner.path()).await.ok()["last_used_at"].is_string();
        crate::harness::eventually("the key has been checked", was_let_in).await;
        owner.revoke_partner(&partner).await;
        // Longer than one check of a key holds.
        tokio::time::sleep(std::time::Duration::from_millis(150)).await;
        chunks.unbounded_send(Ok(call.to_string())).unwrap();
    };

    let (reply, ()) = tokio::join!(Reply::to(alder.post().body(reqwest::Body::wrap_stream(body))), hold_back);

    assert_eq!(reply.status, 401);
}

#[tokio::test]
async fn a_caller_that_takes_only_json_is_refused_where_answers_are_text() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let mut params = message("bolts?");
    params["configuration"] = json!({"acceptedOutputModes": ["application/json"]});

    assert_eq!(alder.error_code("SendMessage", params).await, -32005);
}
