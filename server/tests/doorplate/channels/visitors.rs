use reqwest::Method;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::{Channel, Limit, Published};
use crate::{
    door::seven_crates,
    harness::{Reply, Script, Visitor, eventually},
};

async fn website() -> Published {
    Published::on(Channel::Website).await
}

#[tokio::test]
async fn a_visitor_keeps_their_thread_and_the_model_hears_of_no_other() {
    let on = website().await;
    let (provider, other) = (on.depot.model().await, on.depot.app.visitor(&on.depot.agent));

    let first = on.visitor.ask("My order is 4711.").await;
    other.ask("What did the last one say?").await;
    let second = on.visitor.ask("Where is it?").await;

    assert_eq!(on.visitor.on(&on.depot.app.replica().await).turns().await, [first, second]);
    assert_eq!(other.turns().await.len(), 1);
    assert_eq!(Vec::from_iter(provider.requests().iter().map(|request| request.mentions("4711"))), [true, false, true]);
    assert!(!on.depot.app.sql.text_of("tasks").await.contains(&on.visitor.secret));
}

#[tokio::test]
async fn an_answer_is_markup_only_as_far_as_its_markdown_goes() {
    let on = website().await;
    let provider = on.depot.model().await;
    provider.will(Script::says("**Seven** <img src=x> [a](javascript:x) ![b](https://example.com/b.png)"));

    let turn = on.visitor.ask("<b>bolts</b>?").await;

    assert_eq!(turn["messages"], json!([{"text": "<b>bolts</b>?"}]));
    let html = "<p><strong>Seven</strong> &lt;img src=x&gt; a <a href=\"https://example.com/b.png\">b</a></p>\n";
    assert_eq!(turn["answer"]["html"], html);
}

#[tokio::test]
async fn a_visitor_is_not_told_why_a_turn_failed() {
    let on = website().await;
    let provider = on.depot.model().await;
    provider.will(Script::refuses(401, "The key of Logistics is disabled."));

    let reply = on.visitor.send("bolts?").await;

    assert_eq!(Visitor::last_turn(&reply)["state"], "failed");
    assert!(reply.text().contains("failed to answer") && !reply.text().contains("Logistics"), "{reply:?}");
}

#[tokio::test]
async fn a_turn_outlives_its_connection_and_is_followed_or_stopped_on_another_replica() {
    let on = website().await;
    let (other, provider) = (on.depot.app.replica().await, on.depot.model().await);
    let elsewhere = on.visitor.on(&other);
    let latest = async || format!("/{}", elsewhere.turns().await.pop().unwrap()["id"].as_str().unwrap());
    provider.will(seven_crates()).will(seven_crates());

    let stream = on.stream_until("Sev").await;
    Reply::to(elsewhere.request(Method::POST, &format!("{}/stop", latest().await))).await.ok();
    assert!(stream.text().await.unwrap().contains(r#""canceled""#));
    provider.until_open(0).await;

    drop(on.stream_until("Sev").await);
    let followed = elsewhere.request(Method::GET, &latest().await).send().await.unwrap();
    provider.release();
    assert!(followed.text().await.unwrap().contains("<p>Seven crates</p>"));
}

#[tokio::test]
async fn one_address_uses_up_neither_another_address_nor_a_partner() {
    let on = website().await;
    let (app, owner, agent) = (&on.depot.app, &on.depot.owner, &on.depot.agent);
    owner.publish(agent).await;
    owner.publish_on_website(agent, json!({"daily_messages_per_address": 2, "daily_tasks": 3})).await;
    let refusal =
        async |address| app.visitor(agent).at(address).send("bolts?").await.refused(429)["detail"].to_string();

    // A new secret, or another address of the same /64, is the same sender.
    for address in ["2001:db8::1", "2001:db8::2"] {
        app.visitor(agent).at(address).ask("bolts?").await;
    }
    assert!(refusal("2001:db8::3").await.contains("2 messages a day"));
    app.visitor(agent).at("2001:db8:1::1").ask("bolts?").await;
    assert!(refusal("192.0.2.9").await.contains("3 tasks for the day"));

    on.depot.alder.ask("bolts?").await;
}

#[tokio::test]
async fn one_address_runs_three_tasks_at_once_and_polls_only_so_often() {
    let on = website().await;
    let provider = on.depot.model().await;
    let mut streams = Vec::new();
    for _ in 0..3 {
        provider.will(seven_crates());
        streams.push(on.stream_until("Sev").await);
    }

    on.assert_limited(&on.depot.app, "3 tasks at once").await;
    assert_eq!(on.visitor.at("192.0.2.2").sending("bolts?").send().await.unwrap().status(), 200);

    on.set(Limit::MessagesPerMinute, 1).await;
    let poller = on.visitor.at("192.0.2.3");
    let polls = futures::future::join_all((0..30).map(|_| Reply::to(poller.request(Method::GET, "")))).await;
    assert!(polls.iter().any(|reply| reply.status == 429 && reply.text().contains("12 requests a minute")));
    assert_eq!(on.visitor.turns().await.len(), 4);
}

#[tokio::test]
async fn a_crowd_of_visitors_fills_only_its_own_agents_share() {
    let on = website().await;
    let (app, owner, agent) = (&on.depot.app, &on.depot.owner, &on.depot.agent);
    let quiet = owner.create_agent("Yard").await;
    owner.publish(agent).await;
    owner.publish_on_website(&quiet, json!({})).await;
    let status_at = async |address: &str| Reply::to(on.visitor.at(address).request(Method::GET, "")).await.status;

    // Each announces a body, and never sends it.
    let mut crowd = Vec::new();
    for number in 0..250 {
        let head = format!(
            "POST {}/turns HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\nx-forwarded-for: 198.51.100.{number}\r\n\
             content-length: 30000\r\n\r\n",
            agent.website(),
            on.visitor.secret
        );
        let mut connection = TcpStream::connect(app.origin.strip_prefix("http://").unwrap()).await.unwrap();
        connection.write_all(head.as_bytes()).await.unwrap();
        crowd.push(connection);
    }
    eventually("the share is full", async || status_at("192.0.2.1").await == 503).await;

    on.depot.alder.ask("bolts?").await;
    app.visitor(&quiet).ask("bolts?").await;
    drop(crowd);
    eventually("the share is free", async || status_at("192.0.2.2").await == 200).await;
}

#[tokio::test]
async fn the_cap_begins_anew_with_the_day() {
    let mut on = website().await;
    on.set(Limit::Tasks, 1).await;
    on.ask("bolts?").await;
    on.assert_limited(&on.depot.app, "1 tasks for the day").await;

    on.depot.app.sql.run("UPDATE meters SET month = month - 86400000").await;
    on.depot.app.restart().await;

    on.ask("bolts?").await;
    on.assert_limited(&on.depot.app, "1 tasks for the day").await;
}

#[tokio::test]
async fn a_message_that_is_empty_long_or_unreadable_starts_nothing() {
    let on = website().await;

    for (text, status) in [(" ".into(), 422), ("a\0".into(), 422), ("a".repeat(4_001), 422), ("a".repeat(33_000), 413)]
    {
        let text: String = text;
        on.visitor.send(&text).await.refused(status);
    }
    Reply::to(on.visitor.request(Method::POST, "").body("bolts?")).await.refused(400);

    assert_eq!(on.visitor.turns().await, Vec::<Value>::new());
    assert_eq!(on.visitor.ask(&"😀".repeat(4_000)).await["state"], "completed");
}

#[tokio::test]
async fn visitors_stand_beside_partners_in_conversations_usage_and_unanswered() {
    let on = website().await;
    let (app, owner, agent) = (&on.depot.app, &on.depot.owner, &on.depot.agent);
    owner.publish(agent).await;
    owner.update_agent(agent, json!({"task_price": 0.25})).await;
    on.depot.alder.ask("bolts?").await;
    on.visitor.ask("Any volcanoes?").await;
    app.visitor(agent).ask("Any volcanoes?").await;
    let of_each = |items: Vec<Value>, fields: [&str; 3]| {
        Value::from_iter(items.iter().map(|item| Value::from_iter(fields.map(|field| item[field].clone()))))
    };

    let conversations = of_each(owner.items("/conversations").await, ["kind", "partner_name", "tasks"]);
    assert_eq!(conversations, json!([["visitor", null, 2], ["partner", "Alder", 1]]));
    assert_eq!(owner.items("/conversations?kind=partner").await.len(), 1);
    assert_eq!(owner.items(&format!("{}/threads", on.conversation().await)).await.len(), 2);
    assert_eq!(owner.items("/tasks?search=volcanoes").await.len(), 2);
    assert_eq!(owner.items(&agent.at("unanswered")).await[0]["times"], 2);
    let shares = of_each(owner.items("/usage/partners?sort=calls").await, ["name", "tasks", "cost"]);
    assert_eq!(shares, json!([["Website visitors of Depot", 2, 0], ["Alder", 1, 250_000]]));
    assert!(owner.get("/usage.csv").await.text().contains(&format!(",,Website visitors,{},Depot,2,", agent.id)));
    assert_eq!(owner.get(&agent.at("channels")).await.ok()["website"]["usage"]["tasks_today"], 2);

    owner.delete(&on.conversation().await).await.ok();
    assert_eq!(on.visitor.turns().await, Vec::<Value>::new());
    assert_eq!(owner.get(&agent.at("channels")).await.ok()["website"]["usage"]["stored_bytes"], 0);
}

#[tokio::test]
async fn one_address_spends_only_its_share_of_the_days_tokens() {
    let on = website().await;
    let (app, agent) = (&on.depot.app, &on.depot.agent);
    let provider = on.depot.model().await;
    provider.will(Script::says("Seven.").usage(99_000, 1_000));
    app.visitor(agent).at("192.0.2.1").ask("bolts?").await;

    let refusal = app.visitor(agent).at("192.0.2.1").send("nuts?").await;

    assert!(refusal.status == 429 && refusal.text().contains("its 100000 tokens"), "{}", refusal.text());
    assert_eq!(app.visitor(agent).at("192.0.2.2").ask("nuts?").await["state"], "completed");
}
