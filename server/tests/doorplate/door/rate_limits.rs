//! What a partner is told of its limits: in headers, and as its usage.

use serde_json::json;

use super::{Depot, seven_crates};
use crate::harness::{Reply, Script, message};

const USAGE: &str = "/partner/usage.json";

/// One parameter of one item of `RateLimit`.
fn figure(reply: &Reply, policy: &str, name: &str) -> u64 {
    let item = reply.header("ratelimit").split(", ").find(|item| item.starts_with(&format!("\"{policy}\";")));
    let value = item.and_then(|item| item.split(';').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')));
    value.unwrap_or_else(|| panic!("no {name} of {policy}: {reply:?}")).parse().unwrap()
}

#[tokio::test]
async fn each_reply_counts_down_to_the_refusal() {
    let depot = Depot::open().await;
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 2, "concurrent_tasks": 4})).await;
    let send = async |method| depot.alder.call(method, message("bolts?")).await;

    let replies = [send("SendMessage").await, send("SendStreamingMessage").await, send("SendMessage").await];

    assert_eq!(
        replies.each_ref().map(|reply| (reply.status, figure(reply, "messages", "r"))),
        [(200, 1), (200, 0), (429, 0)]
    );
    for reply in &replies {
        assert_eq!(
            reply.header("ratelimit-policy"),
            r#""messages";q=2;w=60, "concurrent-tasks";q=4;qu="concurrent-requests""#
        );
        assert_eq!(reply.header("access-control-expose-headers"), "ratelimit, ratelimit-policy, retry-after");
    }
    assert!((1..=replies[2].header("retry-after").parse().unwrap()).contains(&figure(&replies[2], "messages", "t")));
    assert!(figure(&depot.birch().await.call("SendMessage", message("bolts?")).await, "messages", "r") >= 59);
}

#[tokio::test]
async fn running_tasks_and_the_monthly_cap_are_counted() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    depot.owner.update_partner(&depot.partner, json!({"monthly_tasks": 9})).await;
    let task = depot.alder.start(message("bolts?")).await;

    let reply = depot.alder.call("GetTask", json!({"id": task["id"]})).await;

    assert_eq!((figure(&reply, "concurrent-tasks", "r"), figure(&reply, "monthly-tasks", "r")), (9, 8));
    assert!(reply.header("ratelimit-policy").contains(r#""monthly-tasks";q=9;w=2"#), "{reply:?}");
}

#[tokio::test]
async fn a_refused_key_or_agent_is_told_no_limits() {
    let depot = Depot::open().await;
    let of_key = depot.alder.with_key("none").call("SendMessage", message("bolts?")).await;
    depot.owner.unpublish(&depot.agent).await;
    let of_agent = depot.alder.call("SendMessage", message("bolts?")).await;

    assert_eq!((of_key.status, of_agent.status), (401, 404));
    assert!([of_key, of_agent].iter().all(|reply| !format!("{:?}", reply.headers).contains("ratelimit")));
}

#[tokio::test]
async fn a_key_reads_its_own_usage_without_costs() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(Script::says("Seven.").usage(30, 12));
    depot.alder.ask("bolts?").await;
    let birch = depot.birch().await;
    birch.ask("bolts?").await;
    birch.ask("nuts?").await;

    let reply = depot.alder.fetch(USAGE).await;

    let usage = reply.ok();
    assert_eq!((&usage["tasks"], &usage["tokens"], &usage["messages_per_minute"]), (&json!(1), &json!(42), &json!(60)));
    assert_eq!(usage["days"][30]["tokens"], 42);
    assert!(!reply.text().contains("cost") && !reply.text().contains("Alder"));
    assert_eq!((reply.header("cache-control"), reply.header("access-control-allow-origin")), ("no-store", "*"));
}

#[tokio::test]
async fn usage_is_refused_alike_to_all_but_a_good_key() {
    let depot = Depot::open().await;
    let refusal = depot.app.get(USAGE).await;
    refusal.refused(401);
    assert_eq!(depot.owner.get(USAGE).await, refusal);
    assert_eq!(depot.alder.with_key(&format!("{}x", depot.partner.key)).fetch(USAGE).await, refusal);

    depot.owner.update_partner(&depot.partner, json!({"paused": true})).await;

    assert_eq!(depot.alder.fetch(USAGE).await, refusal);
}
