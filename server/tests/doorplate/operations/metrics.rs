use serde_json::json;

use crate::{
    directory::{add, front, remote, remote::Remote},
    door::Depot,
};

async fn scrape(address: &str) -> String {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    http.get(address).send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn metrics_are_served_on_their_own_listener_only() {
    let mut depot = Depot::open().await;
    let mut process = depot.app.as_process(&["--metrics-listen=127.0.0.1:0"]).await;
    let address = process.address().await;
    depot.alder.ask("bolts?").await;
    depot.app.get(&depot.app.made_up_link()).await;

    let metrics = scrape(&address).await;

    for line in [
        r#"doorplate_request_seconds_count{route="/a2a/v1/agents/{agent}",status="200"} 1"#,
        &format!(r#"doorplate_turn_seconds_count{{state="completed",agent="{}",channel="a2a"}} 1"#, depot.agent.id),
        r#"doorplate_refusals_total{credential="link",cause="never issued"} 1"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
    assert_eq!(depot.app.get("/metrics").await.status, 404);
}

#[tokio::test]
async fn the_gauge_names_a_door_that_cannot_answer_until_it_can_again() {
    let (mut depot, remote) = (Depot::open().await, Remote::start().await);
    let counterparty = add(&depot.owner, &remote.link(), remote::KEY).await;
    let (agent, _) = front(&depot.app, &depot.owner, &counterparty).await;
    let mut process = depot.app.as_process(&["--metrics-listen=127.0.0.1:0"]).await;
    let (address, path) =
        (process.address().await, format!("/counterparties/{}", counterparty["id"].as_str().unwrap()));
    let gauges = async || {
        Vec::from_iter(
            scrape(&address).await.lines().filter(|line| line.starts_with("doorplate_door_silent")).map(String::from),
        )
    };
    let gauge = |value: u8| vec![format!(r#"doorplate_door_silent{{agent="{}",channel="a2a"}} {value}"#, agent.id)];
    assert_eq!(gauges().await, [""; 0]);

    depot.owner.patch(&path, json!({"key": ""})).await.ok();
    assert_eq!(gauges().await, gauge(1));
    depot.owner.patch(&path, json!({"key": remote::KEY})).await.ok();
    assert_eq!(gauges().await, gauge(0));
}
