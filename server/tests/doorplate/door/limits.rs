use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{Depot, seven_crates};
use crate::harness::{Reply, Script, eventually, message};

#[track_caller]
fn assert_limited(reply: &Reply, naming: &str) -> u64 {
    assert_eq!((reply.status, &reply.json()["error"]["code"]), (429, &json!(-32029)), "{}", reply.text());
    assert!(reply.text().contains(naming), "{}", reply.text());
    reply.header("retry-after").parse().unwrap()
}

#[tokio::test]
async fn the_message_rate_is_one_partners_own_and_survives_a_restart() {
    let mut depot = Depot::open().await;
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 2})).await;
    let task = depot.alder.ask("bolts?").await;
    depot.alder.ask("bolts?").await;
    depot.app.restart().await;

    for method in ["SendMessage", "message/stream"] {
        let wait = assert_limited(&depot.alder.call(method, message("bolts?")).await, "2 messages a minute");
        assert!((1..=30).contains(&wait));
    }
    assert_eq!(depot.alder.get(&task).await, task);
    depot.birch().await.ask("bolts?").await;
}

#[tokio::test]
async fn a_raised_rate_holds_in_full_at_once() {
    let depot = Depot::open().await;
    let replica = depot.app.replica().await;
    let elsewhere = depot.alder.on(&replica);
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 1})).await;
    depot.alder.ask("bolts?").await;
    assert_limited(&elsewhere.call("SendMessage", message("bolts?")).await, "1 messages a minute");

    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 6})).await;

    for caller in [&depot.alder, &elsewhere].repeat(3) {
        caller.ask("bolts?").await;
    }
}

#[tokio::test]
async fn polling_has_its_own_allowance_and_starves_neither_sending_nor_cancelling() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    depot.owner.update_partner(&depot.partner, json!({"messages_per_minute": 2})).await;
    let task = json!({"id": alder.start(message("bolts?")).await["id"]});
    provider.until_open(1).await;

    let mut reads = 0;
    while alder.call("GetTask", task.clone()).await.status == 200 {
        reads += 1;
    }

    assert!(reads >= 40, "{reads}");
    alder.result("CancelTask", task).await;
    alder.ask("bolts?").await;
}

#[tokio::test]
async fn a_place_among_the_tasks_at_once_is_free_as_soon_as_its_task_has_ended() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    depot.owner.update_partner(&depot.partner, json!({"concurrent_tasks": 1})).await;
    let stream = alder.stream(message("bolts?")).await;

    assert_limited(&alder.call("SendMessage", message("nuts?")).await, "1 tasks at once");
    provider.release();
    stream.rest().await;

    for _ in 0..5 {
        alder.ask("nuts?").await;
    }
}

#[tokio::test]
async fn a_spent_budget_refuses_before_the_model_is_called_until_it_is_raised() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(Script::says("Seven.").usage(800, 200));
    depot.owner.update_partner(&depot.partner, json!({"monthly_tokens": 1_000})).await;
    depot.alder.ask("bolts?").await;

    let refusal = depot.alder.call("SendMessage", message("nuts?")).await;
    if assert_limited(&refusal, "1000 tokens") > 120 {
        assert!(refusal.text().contains("-01 at 00:00 UTC."), "{}", refusal.text());
    }
    assert_eq!(provider.requests().len(), 1);

    depot.owner.update_partner(&depot.partner, json!({"monthly_tokens": 9_000_000_000_i64})).await;
    depot.alder.ask("nuts?").await;
}

#[tokio::test]
async fn a_task_has_a_bounded_audience() {
    let depot = Depot::open().await;
    let (alder, provider) = (&depot.alder, depot.model().await);
    provider.will(seven_crates());
    let task = json!({"id": alder.start(message("bolts?")).await["id"]});
    let mut subscribers = Vec::new();
    for _ in 0..64 {
        subscribers.push(alder.events("SubscribeToTask", task.clone()).await);
    }

    assert_limited(&alder.call("SubscribeToTask", task.clone()).await, "64 subscribers");
    subscribers.pop();
    let subscribe = async || alder.request("SubscribeToTask", task.clone()).send().await.unwrap().status() == 200;
    eventually("a subscriber may join", subscribe).await;
}

#[tokio::test]
async fn headers_past_their_limit_are_refused() {
    let app = crate::harness::TestApp::without_accounts(&[]).await;
    let mut connection = TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap();
    let endless = "GET /healthz HTTP/1.1\r\nx: ".bytes().chain(std::iter::repeat(b'a')).take(64 << 10);
    connection.write_all(&endless.collect::<Vec<u8>>()).await.unwrap();

    let mut line = [0; 12];
    connection.read_exact(&mut line).await.unwrap();
    assert_eq!(&line, b"HTTP/1.1 431");
}

#[tokio::test]
async fn long_headers_within_their_limit_are_served_again_and_again_on_one_connection() {
    let app = crate::harness::TestApp::without_accounts(&[]).await;
    let mut connection = TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap();
    let long = format!("GET /healthz HTTP/1.1\r\nx: {}\r\n\r\n", "a".repeat(60_000));
    let last = "GET /healthz HTTP/1.1\r\nconnection: close\r\n\r\n";
    connection.write_all([long.as_str(), &long, last].concat().as_bytes()).await.unwrap();

    let mut replies = String::new();
    let reading = tokio::time::timeout(std::time::Duration::from_secs(20), connection.read_to_string(&mut replies));
    reading.await.expect("the server stalled").unwrap();
    assert_eq!(replies.matches("HTTP/1.1 200").count(), 3, "{replies}");
}
