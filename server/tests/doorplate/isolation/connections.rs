use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{
    door::{Depot, seven_crates},
    harness::{TestApp, final_state, message},
};

async fn connect(app: &TestApp) -> TcpStream {
    TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap()
}

#[tokio::test]
async fn connections_without_a_key_give_way_and_a_partners_stream_does_not() {
    let depot = Depot::on(TestApp::without_accounts(&["--max-connections=20"]).await).await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let stream = depot.alder.stream(message("bolts?")).await;

    let mut crowd = Vec::new();
    for opening in
        ["", "GET /healthz HTTP/1.1\r\nx: y", "POST /a2a/v1/agents/x HTTP/1.1\r\ncontent-length: 9\r\n\r\n"].repeat(20)
    {
        crowd.push(connect(&depot.app).await);
        drop(crowd.last_mut().unwrap().write_all(opening.as_bytes()).await);
    }
    let mut newcomer = connect(&depot.app).await;
    newcomer.write_all(b"GET /healthz HTTP/1.1\r\nconnection: close\r\n\r\n").await.unwrap();
    let mut reply = String::new();
    newcomer.read_to_string(&mut reply).await.unwrap();

    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    assert!(matches!(crowd[0].read(&mut [0]).await, Ok(0) | Err(_)));
    provider.release();
    assert_eq!(final_state(&stream.rest().await), "TASK_STATE_COMPLETED");
}

#[tokio::test]
async fn with_only_partners_requests_open_one_more_connection_is_refused() {
    let depot = Depot::on(TestApp::without_accounts(&["--max-connections=3"]).await).await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let mut first = depot.alder.stream(message("bolts?")).await;
    let task = json!({"id": first.task().await["id"]});
    let _others =
        [depot.alder.events("SubscribeToTask", task.clone()).await, depot.alder.events("SubscribeToTask", task).await];

    let mut line = [0; 12];
    connect(&depot.app).await.read_exact(&mut line).await.unwrap();

    assert_eq!(&line, b"HTTP/1.1 503");
}
