//! An agent as an MCP server. What holds on every channel is in `channels`, and what an upstream agent adds in `passing`.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use types::AgentId;

use crate::{
    door::{Depot, STOCK, seven_crates},
    harness::{Agent, McpClient, Reply, Script, eventually, mcp_messages, mcp_result},
};

const WITH_HANDSHAKE: &str = "2025-06-18";

/// Published on MCP alone.
async fn depot() -> (Depot, McpClient) {
    let depot = Depot::open().await;
    depot.owner.unpublish(&depot.agent).await;
    depot.owner.post(&depot.agent.at("channels/mcp"), json!({})).await.ok();
    let client = depot.app.mcp_client(&depot.agent, &depot.partner);
    (depot, client)
}

async fn read_until(request: RequestBuilder, text: &str) -> (Response, String) {
    let (mut stream, mut read) = (request.send().await.unwrap(), String::new());
    while !read.contains(text) {
        read += str::from_utf8(&stream.chunk().await.unwrap().expect("a further piece")).unwrap();
    }
    (stream, read)
}

async fn last_state(depot: &Depot) -> Value {
    let conversation = depot.owner.items("/conversations").await[0]["id"].take();
    depot.owner.items(&format!("/conversations/{}/tasks", conversation.as_str().unwrap())).await[0]["state"].take()
}

#[tokio::test]
async fn the_one_tool_is_described_from_the_card_and_follows_it() {
    let (depot, client) = depot().await;
    let tools = async || client.result("tools/list", json!({})).await["tools"].take();
    let before = tools().await;
    depot.owner.attach(&depot.agent, &depot.owner.create_skill("Returns", "A secret body.").await).await;

    let after = tools().await;

    assert_eq!((after.as_array().unwrap().len(), &after[0]["name"]), (1, &json!("ask")));
    assert_eq!(after[0]["inputSchema"]["required"], json!(["message"]));
    let description = after[0]["description"].as_str().unwrap();
    assert!(description.contains("Answers for Depot.") && description.contains("- Returns: Knows about Returns."));
    assert!(!before.to_string().contains("Returns") && !after.to_string().contains("secret"));
}

#[tokio::test]
async fn listing_the_tool_counts_as_a_read() {
    let (depot, client) = depot().await;
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 1})).await;

    let replies = futures::future::join_all((0..40).map(|_| Reply::to(client.request("tools/list", json!({}))))).await;

    assert!(replies.iter().any(|reply| reply.json()["error"]["code"] == -32029));
    assert_eq!(client.ask(json!({"message": "bolts?"})).await["isError"], false);
}

#[tokio::test]
async fn a_handshake_leaves_no_session_so_any_replica_answers() {
    let (depot, client) = depot().await;
    let client = client.speaking(WITH_HANDSHAKE);
    let hello =
        json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let reply = Reply::to(client.request("initialize", hello)).await;
    assert_eq!((&mcp_result(&reply)["protocolVersion"], reply.header("mcp-session-id")), (&json!(WITH_HANDSHAKE), ""));
    let done = client.post().json(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert_eq!(Reply::to(done).await.status, 202);

    let replica = depot.app.replica().await;
    let elsewhere = replica.mcp_client(&depot.agent, &depot.partner).speaking(WITH_HANDSHAKE);
    let result = elsewhere.ask(json!({"message": "bolts?"})).await;

    assert_eq!((&result["content"][0]["text"], &result["structuredContent"]["answer"]), (&json!(STOCK), &json!(STOCK)));
    for method in [Method::GET, Method::DELETE] {
        let reply = Reply::to(depot.app.request(method, &client.address)).await;
        assert_eq!((reply.status, reply.header("allow")), (405, "POST"));
    }
}

#[tokio::test]
async fn a_thread_goes_on_for_its_own_partner_alone() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(Script::says("Seven."));
    let first = client.ask(json!({"message": "How many anchors?"})).await;
    let thread = first["structuredContent"]["thread"].as_str().unwrap();
    assert!(first["content"][1]["text"].as_str().unwrap().ends_with(thread));
    let birch = depot.owner.create_partner("Birch", &[&depot.agent]).await;

    client.ask(json!({"message": "And nuts?", "thread": thread})).await;
    client.with_key(&birch.key).ask(json!({"message": "And nuts?", "thread": thread})).await;
    client.ask(json!({"message": "And nuts?", "thread": ""})).await;

    let remembers = Vec::from_iter(provider.requests().iter().map(|request| request.mentions("anchors")));
    assert_eq!(remembers, [true, true, false, false]);
}

#[tokio::test]
async fn progress_comes_while_the_agent_works_and_only_rises() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(seven_crates());

    let (stream, read) = read_until(client.asking("bolts?"), "Answering: Sev").await;
    provider.release();

    let mut messages = mcp_messages(&(read + &stream.text().await.unwrap()));
    assert_eq!(messages.pop().unwrap()["result"]["structuredContent"]["answer"], "Seven crates");
    assert!(messages.iter().all(|message| message["params"]["progressToken"] == "p"), "{messages:?}");
    assert!(messages.iter().map(|message| message["params"]["progress"].as_f64().unwrap()).is_sorted_by(|a, b| a < b));
}

#[tokio::test]
async fn a_slow_call_without_progress_has_its_line_kept_alive() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let call = client.request("tools/call", json!({"name": "ask", "arguments": {"message": "bolts?"}}));

    let (stream, read) = read_until(call, ":\n\n").await;
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    provider.release();

    let messages = mcp_messages(&(read + &stream.text().await.unwrap()));
    assert_eq!((messages.len(), &messages[0]["result"]["content"][0]["text"]), (1, &json!("Seven crates")));
}

#[tokio::test]
async fn hanging_up_cancels_the_task_only_in_the_revision_that_says_so() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(seven_crates()).will(seven_crates());

    drop(read_until(client.asking("bolts?"), "Sev").await);
    eventually("the task is cancelled", async || last_state(&depot).await == "canceled").await;
    provider.until_open(0).await;

    drop(read_until(client.speaking(WITH_HANDSHAKE).asking("bolts?"), "Sev").await);
    provider.release();
    eventually("the task completes", async || last_state(&depot).await == "completed").await;
    eventually("nothing is held", async || depot.app.app.bytes_in_flight() == 0).await;
}

#[tokio::test]
async fn revoking_the_key_ends_a_running_call() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let (stream, read) = read_until(client.asking("bolts?"), "Sev").await;

    depot.owner.revoke_partner(&depot.partner).await;

    let result = mcp_messages(&(read + &stream.text().await.unwrap())).pop().unwrap()["result"].take();
    assert!(result["isError"] == true && !result.to_string().contains("Sev"), "{result}");
    provider.until_open(0).await;
    assert_eq!(Reply::to(client.asking("bolts?")).await.status, 401);
}

#[tokio::test]
async fn a_failure_tells_neither_its_cause_nor_half_an_answer() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(Script::new().text("Half an ans").cut());

    let result = client.ask(json!({"message": "bolts?"})).await;

    assert_eq!((&result["isError"], &result["structuredContent"]["state"]), (&json!(true), &json!("failed")));
    assert!(result["content"][0]["text"].as_str().unwrap().starts_with("The agent failed to answer"));
    assert!(!result.to_string().contains("Half"));
}

#[tokio::test]
async fn all_refusals_of_a_key_are_alike_and_so_are_all_of_an_agent() {
    let (depot, client) = depot().await;
    let (owner, refusal) = (&depot.owner, async |client: McpClient| Reply::to(client.asking("bolts?")).await);
    let [paused, revoked] =
        [owner.create_partner("Birch", &[&depot.agent]).await, owner.create_partner("Cedar", &[&depot.agent]).await];
    owner.update_partner(&paused, json!({"paused": true})).await;
    owner.revoke_partner(&revoked).await;
    let of_key = refusal(client.with_key("none")).await;
    for key in [&paused.key, &revoked.key, &format!("{}x", depot.partner.key), &owner.token] {
        assert_eq!(refusal(client.with_key(key)).await, of_key);
    }

    let (ungranted, on_a2a) = (owner.create_agent("Other").await, owner.create_agent("Front").await);
    owner.post(&ungranted.at("channels/mcp"), json!({})).await.ok();
    owner.publish(&on_a2a).await;
    owner.update_partner(&depot.partner, json!({"agents": [depot.agent.id, on_a2a.id]})).await;
    let of_agent = refusal(depot.app.mcp_client(&Agent { id: AgentId::generate() }, &depot.partner)).await;
    for agent in [&ungranted, &on_a2a] {
        assert_eq!(refusal(depot.app.mcp_client(agent, &depot.partner)).await, of_agent);
    }
    assert_eq!((of_key.status, of_agent.status), (401, 404));
}

#[tokio::test]
async fn bad_input_is_explained_and_starts_no_task() {
    let (depot, client) = depot().await;
    for (arguments, naming) in [
        (json!({}), "`message`"),
        (json!({"message": 7}), "`message`"),
        (json!({"message": " "}), "empty"),
        (json!({"message": "bolts?", "thread": 7}), "`thread`"),
        (json!({"message": "bolts?", "thread": "a\0b"}), "one line"),
        (json!({"message": "bolts?", "thread": "t".repeat(257)}), "256 bytes"),
        (json!({"message": "bolts?", "thread_id": "t"}), "only arguments"),
    ] {
        let result = client.ask(arguments).await;
        assert!(
            result["isError"] == true && result["content"][0]["text"].as_str().unwrap().contains(naming),
            "{result}"
        );
    }
    let unknown = Reply::to(client.request("tools/call", json!({"name": "tell"}))).await;
    assert_eq!(unknown.json()["error"]["code"], -32602);

    let status = async |request: RequestBuilder| Reply::to(request).await.status;
    assert_eq!(status(client.post().header("content-type", "application/json").body("{")).await, 400);
    assert_eq!(status(client.request("ping", json!({"padding": vec![0; 5_000]}))).await, 400);
    let never_sent = reqwest::Body::wrap_stream(futures::stream::pending::<std::io::Result<Vec<u8>>>());
    assert_eq!(status(client.post().header("content-length", (1 << 20) + 1).body(never_sent)).await, 413);
    assert_eq!(depot.app.sql.count("tasks").await, 0);
}

#[tokio::test]
async fn a_call_holds_its_body_against_the_budget_until_it_has_ended() {
    let (depot, client) = depot().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let params = json!({"name": "ask", "arguments": {"message": "bolts?"}, "_meta": {"progressToken": 1, "x": "x".repeat(500_000)}});

    let (stream, _) = read_until(client.request("tools/call", params), "Sev").await;
    assert!(depot.app.app.bytes_in_flight() >= 500_000);

    provider.release();
    stream.text().await.unwrap();
    eventually("nothing is held", async || depot.app.app.bytes_in_flight() == 0).await;
}

#[tokio::test]
async fn both_channels_draw_on_one_allowance_and_fill_one_conversation() {
    let (depot, client) = depot().await;
    depot.owner.publish(&depot.agent).await;
    depot.owner.update_partner(&depot.partner, json!({"monthly_tasks": 5})).await;
    depot.alder.ask("bolts?").await;

    let reply = Reply::to(client.asking("bolts?")).await;

    assert!(reply.header("ratelimit").contains(r#""monthly-tasks";r=3;"#), "{reply:?}");
    let conversations = depot.owner.items("/conversations").await;
    assert_eq!((conversations.len(), &conversations[0]["tasks"]), (1, &json!(2)));
}
