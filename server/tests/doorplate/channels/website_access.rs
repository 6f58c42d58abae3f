//! Every address of the website channel, as everyone who might try it.

use reqwest::Method;
use serde_json::json;
use types::AgentId;

use super::{Channel, Published};
use crate::{
    door::seven_crates,
    harness::{Agent, Reply, SITE},
};

#[tokio::test]
async fn a_turn_is_found_only_with_its_own_secret_at_its_own_agent() {
    let on = Published::on(Channel::Website).await;
    let (app, owner, agent) = (&on.depot.app, &on.depot.owner, &on.depot.agent);
    let (provider, second_agent) = (on.depot.model().await, owner.create_agent("Yard").await);
    owner.publish(agent).await;
    owner.publish_on_website(&second_agent, json!({})).await;
    provider.will(seven_crates());
    let _stream = on.stream_until("Sev").await;
    let task = on.tasks().await.remove(0);
    let (id, thread) = (task["id"].as_str().unwrap(), task["thread"].as_str().unwrap());
    let (file, made_up) = (app.sql.add_file(id, "Private").await, uuid::Uuid::now_v7().to_string());
    let calls = |id: &str| {
        [
            (Method::GET, format!("/{id}/files/{file}")),
            (Method::POST, format!("/{id}/stop")),
            (Method::GET, format!("/{id}")),
        ]
    };

    let others = [
        ("another visitor", agent, &made_up[..]),
        ("whoever read the thread's id in the cabinet", agent, thread),
        ("a partner", agent, &on.depot.partner.key),
        ("a member", agent, &owner.token),
        ("the same visitor at another agent", &second_agent, &on.visitor.secret),
    ];
    for (who, at, secret) in others {
        let mut other = app.visitor(at);
        other.secret = secret.into();
        assert!(other.turns().await.is_empty(), "{who}");
        for ((method, real), (_, unreal)) in calls(id).into_iter().zip(calls(&made_up)) {
            let reply = Reply::to(other.request(method.clone(), &real)).await;
            assert_eq!(
                (reply.status, &reply),
                (404, &Reply::to(other.request(method, &unreal)).await),
                "{real} as {who}"
            );
        }
    }
    for (method, rest) in calls(id).into_iter().chain([(Method::GET, "".into()), (Method::POST, "".into())]) {
        let address = format!("{}/turns{rest}", agent.website());
        Reply::to(app.request(method.clone(), &address)).await.refused(401);
        Reply::to(app.with_token("short").request(method, &address)).await.refused(401);
    }
    assert_eq!(on.depot.alder.error_code("GetTask", json!({"id": id})).await, -32001);
    assert_eq!(on.depot.alder.with_key(&on.visitor.secret).call("ListTasks", json!({})).await.status, 401);
    app.with_token(&on.visitor.secret).get("/conversations").await.refused(401);
    app.other_team().await.get(&format!("/tasks/{id}")).await.refused(404);

    for (method, rest) in calls(id) {
        let reply = Reply::to(on.visitor.request(method, &rest)).await;
        assert!(reply.status < 300 && reply.header("cache-control").starts_with("no-store"), "{rest}: {reply:?}");
        assert_eq!([reply.header("set-cookie"), reply.header("access-control-allow-origin")], ["", ""]);
    }
}

#[tokio::test]
async fn an_agent_that_does_not_answer_on_a_website_reads_like_a_made_up_one() {
    let on = Published::on(Channel::Website).await;
    let (app, owner) = (&on.depot.app, &on.depot.owner);
    let task = on.visitor.ask("bolts?").await["id"].as_str().unwrap().to_owned();
    on.unpublish().await;
    owner.publish(&on.depot.agent).await;
    let (off, deleted) = (owner.create_agent("Off").await, owner.create_agent("Deleted").await);
    for agent in [&off, &deleted] {
        owner.publish_on_website(agent, json!({})).await;
    }
    owner.update_agent(&off, json!({"state": "off"})).await;
    owner.delete_agent(&deleted).await;

    let of_task = ["", "/stop", "/files/x"].map(|rest| format!("/turns/{task}{rest}"));
    let gets = ["", "/embed.js", "/turns", &of_task[0], &of_task[2]].map(|rest| (Method::GET, rest));
    for (method, rest) in gets.into_iter().chain([(Method::POST, "/turns"), (Method::POST, &of_task[1])]) {
        let call = async |agent: &Agent| {
            Reply::to(app.with_token(&on.visitor.secret).request(method.clone(), &(agent.website() + rest))).await
        };
        let made_up = call(&Agent { id: AgentId::generate() }).await;
        assert_eq!(made_up.status, 404);
        for agent in [&on.depot.agent, &off, &deleted] {
            assert_eq!(call(agent).await, made_up, "{method} {rest}");
        }
    }
}

#[tokio::test]
async fn only_the_named_origins_get_the_script_and_may_embed_the_frame() {
    let on = Published::on(Channel::Website).await;
    let (app, owner, agent) = (&on.depot.app, &on.depot.owner, &on.depot.agent);
    owner.update_agent(agent, json!({"name": "</title><b>{script}", "description": "<img src=x>"})).await;
    owner.publish_on_website(agent, json!({"color": "#0b6e4f"})).await;
    let from = async |origin: &str, method, rest: &str| {
        Reply::to(app.request(method, &(agent.website() + rest)).header("origin", origin)).await
    };

    let script = from(SITE, Method::GET, "/embed.js").await;
    assert_eq!(script.header("access-control-allow-origin"), SITE);
    assert!(script.body.len() < 5_000 && script.text().contains("#0b6e4f"), "{} bytes", script.body.len());
    for origin in ["https://shop.example.evil.example", "http://shop.example", "null"] {
        from(origin, Method::GET, "/embed.js").await.refused(403);
    }
    assert_eq!(from(SITE, Method::OPTIONS, "/turns").await.header("access-control-allow-origin"), "");

    let frame = app.get(&agent.website()).await;
    assert!(frame.header("content-security-policy").ends_with(&format!("frame-ancestors {SITE}")), "{frame:?}");
    assert_eq!([frame.header("set-cookie"), script.header("set-cookie")], ["", ""]);
    assert!(frame.text().contains("<title>&lt;/title&gt;&lt;b&gt;{script}</title>") && !frame.text().contains("<img"));
}
