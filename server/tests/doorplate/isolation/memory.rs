use serde_json::json;
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::{
    door::{Depot, seven_crates},
    harness::{Reply, Script, eventually, message, message_with},
};

const LARGEST_BODY: usize = 4 << 20;

/// Announces the largest body, and sends none of it.
async fn stalled_upload(Depot { app, agent, partner, .. }: &Depot) -> TcpStream {
    let mut connection = TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap();
    let (id, key) = (agent.id, &partner.key);
    let head =
        format!("POST /a2a/v1/agents/{id} HTTP/1.1\r\nx-embed-key: {key}\r\ncontent-length: {LARGEST_BODY}\r\n\r\n");
    connection.write_all(head.as_bytes()).await.unwrap();
    connection
}

#[tokio::test]
async fn a_partner_whose_share_is_full_is_refused_only_what_is_large_and_nobody_else_is() {
    let depot = Depot::open().await;
    let (alder, birch, long) = (&depot.alder, depot.birch().await, "bolts ".repeat(50_000));
    let stored = alder.ask(&long).await;
    let mut stalled = Vec::new();
    for _ in 0..16 {
        stalled.push(stalled_upload(&depot).await);
    }
    eventually("they are counted", async || depot.app.app.bytes_in_flight() == 16 * LARGEST_BODY).await;

    let (sent, read) =
        tokio::join!(alder.call("SendMessage", message(&long)), alder.call("GetTask", json!({"id": stored["id"]})));

    for refusal in [sent, read] {
        assert_eq!((refusal.status, refusal.header("retry-after")), (429, "1"));
        assert!(refusal.text().contains("64 MiB"), "{}", refusal.text());
    }
    alder.ask("bolts?").await;
    birch.ask(&long).await;
    drop(stalled);
    assert_eq!(alder.get(&stored).await, stored);
    eventually("all is given back", async || depot.app.app.bytes_in_flight() == 0).await;
}

#[tokio::test]
async fn a_message_is_counted_until_its_turn_ends_though_its_request_has() {
    let depot = Depot::open().await;
    let provider = depot.model().await;
    provider.will(seven_crates()).will(Script::says("Nine."));

    depot.alder.start(message(&"bolts ".repeat(20_000))).await;
    provider.until_open(1).await;

    assert!(depot.app.app.bytes_in_flight() > 120_000);
    provider.release();
    eventually("it is given back", async || depot.app.app.bytes_in_flight() == 0).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn large_messages_at_once_count_as_tasks_at_once() {
    let depot = Depot::open().await;
    depot.owner.update_partner(&depot.partner, json!({"concurrent_tasks": 1})).await;
    let long = "bolts ".repeat(50_000);
    let paused = depot.app.sql.hold_writes().await;

    let send = || depot.alder.call("SendMessage", message(&long));
    let resume = async {
        eventually("both have come", async || depot.app.app.bytes_in_flight() > 2 * long.len()).await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        drop(paused);
    };

    let (first, second, ()) = tokio::join!(send(), send(), resume);

    assert_eq!([first.status.min(second.status), first.status.max(second.status)], [200, 429]);
}

#[tokio::test]
async fn data_and_metadata_come_back_digit_for_digit() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let numbers = r#"{"order":123456789012345678901234567890,"price":1.10}"#;
    let part = format!(r#"{{"data": {numbers}, "metadata": {numbers}}}"#);
    let message = format!(r#"{{"messageId": "m", "role": "ROLE_USER", "parts": [{part}]}}"#);
    let body = format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {{"message": {message}}}}}"#);

    let sent = Reply::to(alder.post().body(body)).await;
    let read = alder.call("GetTask", json!({"id": sent.json()["result"]["task"]["id"]})).await;

    assert_eq!([sent, read].map(|reply| reply.text().matches(numbers).count()), [2, 2]);
}

#[tokio::test]
async fn the_protocols_own_lists_are_bounded_and_those_in_data_are_not() {
    let Depot { alder, app: _app, .. } = Depot::open().await;
    let many = vec![""; 5_000];

    let refusal = alder.call("SendMessage", message_with("bolts?", json!({"extensions": many}))).await;

    assert!(refusal.text().contains("more than 4096 items"), "{}", refusal.text());
    alder.send(message_with("", json!({"parts": [{"data": many}], "metadata": {"list": many}}))).await;
}
