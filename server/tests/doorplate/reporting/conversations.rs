use reqwest::Method;
use serde_json::{Value, json};
use types::team::Role;

use super::{Desk, conversation_of, each, pages, path_of, text};
use crate::harness::{Script, message, message_with};

#[tokio::test]
async fn there_is_one_conversation_per_partner_and_agent() {
    let Desk { app, owner, agent, partner, caller } = Desk::open().await;
    let yard = owner.create_agent("Yard").await;
    owner.publish(&yard).await;
    let rail = owner.create_partner("Rail", &[&agent, &yard]).await;
    let first = caller.ask("Bolts?").await;
    app.caller(&agent, &rail).ask("Nuts?").await;
    app.caller(&yard, &rail).ask("Space?").await;
    caller.ask("Washers?").await;
    let who = async |address: &str| {
        let pair = |item: &Value| format!("{} at {}", text(&item["partner_name"]), text(&item["agent_name"]));
        owner.items(address).await.iter().map(pair).collect::<Vec<_>>()
    };

    assert_eq!(who("/conversations").await, ["Freight at Depot", "Rail at Yard", "Rail at Depot"]);
    assert_eq!(who(&agent.at("conversations")).await, ["Freight at Depot", "Rail at Depot"]);
    assert_eq!(who(&format!("{}/conversations", rail.path())).await, ["Rail at Yard", "Rail at Depot"]);
    assert_eq!(who(&format!("/conversations?partner={}&agent={}", rail.id, yard.id)).await, ["Rail at Yard"]);
    assert_eq!(who("/conversations?search=YAR").await, ["Rail at Yard"]);
    assert_eq!(who("/conversations?search=freight&state=completed").await, ["Freight at Depot"]);
    assert_eq!(who("/conversations?state=failed").await, [""; 0]);
    assert_eq!(pages(&owner, "/conversations?limit=1").await.concat(), owner.items("/conversations").await);

    owner.revoke_partner(&partner).await;
    owner.delete_agent(&agent).await;
    let kept = owner.get(&conversation_of(&first)).await.ok();
    assert_eq!(
        (&kept["tasks"], &kept["partner"], &kept["agent_name"]),
        (&json!(2), &json!(partner.id), &json!("Depot"))
    );
}

#[tokio::test]
async fn the_team_sees_remarks_spend_and_the_cause_that_the_partner_does_not() {
    let (Desk { owner, caller, app: _app, .. }, provider) = Desk::with_model().await;
    provider.will(Script::new().reasoning("Counting.").text("Twelve.").usage(100, 20));
    provider.will(Script::refuses(400, "the quota is spent"));
    let answered =
        caller.send(message_with("Bolts?", json!({"parts": [{"text": "Bolts?"}, {"data": {"size": 8}}]}))).await;
    let failed = caller.ask("Nuts?").await;

    let task = owner.get(&path_of(&answered)).await.ok();
    assert_eq!((&task["question"], &task["answer"]), (&json!("Bolts?\n{\"size\":8}"), &json!("Twelve.")));
    assert_eq!(task["remarks"], json!([{"remark": "reasoning", "text": "Counting."}]));
    assert_eq!([&task["input_tokens"], &task["output_tokens"], &task["cost"]], [100, 20, 400]);

    assert!(!failed.to_string().contains("quota"));
    let failures = owner.items(&format!("{}/tasks?state=failed&search=QUOTA", conversation_of(&failed))).await;
    assert_eq!(each(&failures, "id"), json!([failed["id"]]));
    assert!(text(&failures[0]["cause"]).contains("the quota is spent"));
    assert_eq!(owner.items(&format!("{}/tasks?state=completed", conversation_of(&failed))).await, [task]);
    assert_eq!(owner.items("/conversations?state=failed").await.len(), 1);
}

#[tokio::test]
async fn tasks_are_found_by_thread_text_or_id() {
    let Desk { owner, caller, app: _app, .. } = Desk::open().await;
    let mut sent = Vec::new();
    for (thread, question) in [("north", "ÉCROUS, 100% \"steel\"?"), ("south", "Nuts?"), ("north", "Washers?")] {
        sent.push(caller.send(message_with(question, json!({"contextId": thread}))).await);
    }
    let conversation = conversation_of(&sent[0]);
    let found =
        async |query: &str| each(&pages(&owner, &format!("{conversation}/tasks?limit=1&{query}")).await.concat(), "id");
    let ids = |indices: &[usize]| indices.iter().map(|index| sent[*index]["id"].clone()).collect::<Value>();

    assert_eq!(found("").await, ids(&[2, 1, 0]));
    assert_eq!(found("thread=north").await, ids(&[2, 0]));
    assert_eq!(found("thread=north&state=failed").await, ids(&[]));
    assert_eq!(found("search=écrous, 100%25 \"steel").await, ids(&[0]));
    assert_eq!(found("search=messageId").await, ids(&[]));
    assert_eq!(found(&format!("search={}", text(&sent[1]["id"]))).await, ids(&[1]));

    let threads = pages(&owner, &format!("{conversation}/threads?limit=1")).await.concat();
    assert_eq!((each(&threads, "id"), each(&threads, "tasks")), (json!(["north", "south"]), json!([2, 1])));
    assert_eq!(threads[0]["latest"]["question"], "Washers?");
    for (field, query) in
        [("thread", "thread=%00"), ("search", "search=%00"), ("cursor", "cursor=1_x"), ("state", "state=x")]
    {
        assert_eq!(owner.get(&format!("{conversation}/tasks?{query}")).await.refused(422)["field"], field);
    }
}

#[tokio::test]
async fn a_search_looks_through_one_window_and_its_cursor_through_the_next() {
    let desk = Desk::open().await;
    let wanted = desk.caller.ask("Where is the needle?").await;
    desk.multiply(&desk.caller.ask("Hay?").await, 2_100).await;

    let found = pages(&desk.owner, &format!("{}/tasks?search=needle", conversation_of(&wanted))).await;

    assert_eq!(found.iter().map(|page| each(page, "id")).collect::<Value>(), json!([[], [wanted["id"]]]));
    let export = desk.owner.get(&format!("{}/export", conversation_of(&wanted))).await.ok();
    assert_eq!((export["tasks"].as_array().unwrap().len(), &export["conversation"]["tasks"]), (2_102, &json!(2_102)));
}

#[tokio::test]
async fn long_tasks_are_clipped_in_lists_and_whole_alone_and_in_the_export() {
    let desk = Desk::open().await;
    let question = "é".repeat(450_000);
    let task = desk.caller.ask(&question).await;
    desk.multiply(&task, 5).await;

    let listed = pages(&desk.owner, &format!("{}/tasks?limit=50", conversation_of(&task))).await;
    assert_eq!(listed.iter().map(Vec::len).collect::<Vec<_>>(), [4, 2]);
    assert_eq!((text(&listed[0][0]["question"]).len(), &listed[0][0]["clipped"]), (2_000, &json!(true)));

    let whole = desk.owner.get(&path_of(&task)).await.ok();
    assert_eq!((text(&whole["question"]), &whole["clipped"]), (question.as_str(), &json!(false)));
    let export = desk.owner.get(&format!("{}/export", conversation_of(&task))).await;
    assert!(export.header("content-disposition").starts_with("attachment"));
    assert!(export.ok()["tasks"].as_array().unwrap().contains(&whole));
}

#[tokio::test]
async fn a_running_task_is_watched_and_cancelled_from_any_replica() {
    let (Desk { app, owner, caller, .. }, provider) = Desk::with_model().await;
    let replica = app.replica().await;
    let owner = owner.on(&replica);
    provider.will(Script::new().text("Twelve ").hold().text("crates").hold().text("."));
    let task = caller.start(message("Bolts?")).await;
    let mut events = owner.request(Method::GET, &format!("{}/events", path_of(&task))).send().await.unwrap();
    let mut seen = String::new();
    let mut until = async |wanted: &str| {
        while !seen.contains(wanted) {
            seen += str::from_utf8(&events.chunk().await.unwrap().expect(wanted)).unwrap();
        }
    };

    until(r#""answer":"Twelve ""#).await;
    provider.release();
    until(r#""answer":"Twelve crates""#).await;
    assert_eq!(owner.get(&path_of(&task)).await.ok()["answer"], "Twelve crates");

    let cancel = format!("{}/cancel", path_of(&task));
    owner.read_only().await.post(&cancel, json!({})).await.refused(403);
    assert_eq!(owner.post(&cancel, json!({})).await.ok()["state"], "canceled");
    until(r#""state":"canceled""#).await;
    assert_eq!(events.chunk().await.unwrap(), None);
    provider.until_open(0).await;
    assert_eq!(caller.get(&task).await["status"]["state"], "TASK_STATE_CANCELED");
    assert_eq!(owner.items("/audit").await[0]["action"], "task.canceled");
    owner.post(&cancel, json!({})).await.refused(409);
}

#[tokio::test]
async fn a_members_chat_is_apart_from_partners_and_hidden_from_everyone_else() {
    let Desk { app, owner, agent, caller, .. } = Desk::open().await;
    let member = app.add_member(&owner, "member@example.com", Role::Member).await;
    let outsider = app.other_team().await;
    let of_partner = caller.ask("Bolts?").await;
    let turn = member.post(&agent.at("chat"), json!({"text": "Is my raise in stock?"})).await.ok();
    member.post(&agent.at("chat"), json!({"text": "Bolts?", "as_partner": true})).await.ok();

    assert_eq!(each(&member.items("/conversations").await, "kind"), json!(["partner"]));
    assert_eq!(member.items("/conversations?kind=rehearsal").await.len(), 1);
    assert!(owner.items("/conversations?kind=owner").await.is_empty());
    let chat = format!("/conversations/{}", text(&member.items("/conversations?kind=owner").await[0]["id"]));
    let chat_task = format!("/tasks/{}", text(&turn["task"]));

    for (stranger, conversation, task) in
        [(&owner, chat, chat_task), (&outsider, conversation_of(&of_partner), path_of(&of_partner))]
    {
        let reads = ["", "/tasks", "/threads", "/export"].map(|tail| format!("{conversation}{tail}"));
        for address in reads.into_iter().chain([format!("{task}/events"), task.clone()]) {
            assert_eq!(member.get(&address).await.status, 200, "{address}");
            stranger.get(&address).await.refused(404);
        }
        stranger.delete(&conversation).await.refused(404);
        stranger.post(&format!("{task}/cancel"), json!({})).await.refused(404);
    }
    assert!(outsider.items("/conversations").await.is_empty());
    outsider.get(&agent.at("conversations")).await.refused(404);
}
