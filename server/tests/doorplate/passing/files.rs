use base64::prelude::*;
use serde_json::{Value, json};

use super::{
    Stage, api_path,
    puppet::{Play, REPORT, artifact, done},
    state, told,
};
use crate::{directory::cli::doorplate, harness::message_with};

fn sending(part: Value) -> Value {
    message_with("", json!({"parts": [part]}))
}

fn pdf(base64: &str) -> Value {
    json!({"raw": base64, "filename": "order.pdf", "mediaType": "application/pdf"})
}

fn file(members: Value) -> Value {
    json!([{"file": members}])
}

#[tokio::test]
async fn a_file_of_25_mib_goes_up_and_one_byte_more_is_refused() {
    let stage = Stage::new().await;
    // 25 MiB is one byte more than a multiple of three.
    let most = "QUJD".repeat((25 << 20) / 3);
    stage.puppet.will(Play::Stream(vec![done()]));
    let mut params = sending(pdf(&format!("{most}QQ==")));
    params["configuration"] = json!({"historyLength": 0});

    assert_eq!(state(&stage.caller.send(params).await), "COMPLETED");
    assert!(stage.puppet.last_message()["parts"][0]["file"]["bytes"] == format!("{most}QQ=="));
    let refusal = stage.caller.call("SendMessage", sending(pdf(&format!("{most}QUI=")))).await;
    assert!(refusal.text().contains("25 MiB"), "{}", refusal.text());
    assert_eq!(stage.caller.call("SendMessage", sending(json!({"text": "x".repeat(5 << 20)}))).await.status, 413);
}

#[tokio::test]
async fn what_the_card_excludes_is_refused_before_the_agent_hears_of_it() {
    let stage = Stage::new().await;
    let mut wants_images = sending(json!({"text": "Hello"}));
    wants_images["configuration"] = json!({"acceptedOutputModes": ["image/png"]});

    assert_eq!(
        stage.caller.error_code("SendMessage", sending(json!({"raw": "QQ==", "mediaType": "image/png"}))).await,
        -32005
    );
    assert_eq!(stage.caller.error_code("SendMessage", wants_images).await, -32005);
    let ours = json!({"url": format!("doorplate:inline/{}/1", uuid::Uuid::nil()), "mediaType": "application/pdf"});
    assert_eq!(stage.caller.error_code("SendMessage", sending(ours)).await, -32602);
    let url = format!("{}/files/report.pdf", stage.puppet.origin);
    let task = stage.caller.send(sending(json!({"url": url, "mediaType": "application/pdf"}))).await;
    assert!(state(&task) == "REJECTED" && told(&task).to_string().contains("address"), "{task}");
    assert!(stage.puppet.calls("message/stream").is_empty());
}

#[tokio::test]
async fn a_file_at_the_agents_address_is_served_to_that_partner_alone() {
    let mut stage = Stage::new().await;
    let own = artifact(
        "own",
        file(json!({"uri": format!("{}/files/report.pdf", stage.puppet.origin), "name": "report.pdf"})),
    );
    let task = stage.hear([own, artifact("other", file(json!({"uri": "https://cdn.example/a.pdf"}))), done()]).await;
    let [served, other] = [0, 1].map(|index| task["artifacts"][index]["parts"][0]["url"].as_str().unwrap());
    assert_eq!(other, "https://cdn.example/a.pdf");

    stage.app.restart().await;
    assert_eq!(stage.caller.get(&task).await, task);
    assert_eq!(stage.caller.fetch(served).await.text(), REPORT);
    let birch = stage.app.caller(&stage.agent, &stage.owner.create_partner("Birch", &[&stage.agent]).await);
    assert_eq!((birch.fetch(served).await.status, stage.app.get(served).await.status), (404, 401));
}

#[tokio::test]
async fn a_file_that_is_sent_anew_is_fetched_anew_despite_a_fault() {
    let stage = Stage::new().await;
    let at_one_address = artifact("a", file(json!({"uri": "/files/count"})));
    let task = stage.hear([at_one_address.clone(), at_one_address, done()]).await;
    assert_eq!(stage.caller.fetch(task["artifacts"][0]["parts"][0]["url"].as_str().unwrap()).await.text(), "3");
}

#[tokio::test]
async fn the_team_downloads_exports_and_erases_files() {
    let stage = Stage::new().await;
    let page = json!({"bytes": "PHNjcmlwdD4=", "name": "../a\".html", "mimeType": "text/html"});
    stage.puppet.will(Play::Stream(vec![artifact("page", file(page)), done()]));
    let task = stage.caller.send(sending(pdf("JVBERg=="))).await;
    let shown = stage.owner.get(&api_path(&task)).await.ok();
    let [sent, answered] =
        [&shown["files_from_caller"][0], &shown["artifacts"][0]["files"][0]].map(|file| file["id"].as_str().unwrap());

    let address = format!("{}/files/{answered}", api_path(&task));
    let download = stage.owner.get(&address).await;
    assert_eq!((download.text(), download.header("content-type")), ("<script>", "application/octet-stream"));
    assert_eq!(download.header("content-disposition"), "attachment; filename=\"a_.html\"");
    assert_eq!(stage.app.other_team().await.get(&address).await.status, 404);

    let conversation = format!("/conversations/{}", shown["conversation"].as_str().unwrap());
    let export = stage.owner.get(&format!("{conversation}/export")).await.ok();
    assert_eq!(export["tasks"][0]["files"], json!({sent: "JVBERg==", answered: "PHNjcmlwdD4="}));
    assert_eq!(stage.app.sql.count("task_files").await, 2);
    assert_eq!(stage.owner.delete(&conversation).await.status, 204);
    assert_eq!(stage.app.sql.count("task_files").await, 0);
}

#[tokio::test]
async fn the_command_line_sends_a_file_and_saves_what_comes_back_beside_what_is_there() {
    let (stage, folder) = (Stage::new().await, tempfile::tempdir().unwrap());
    let (link, key) =
        (stage.owner.issue_link(&stage.agent).await, stage.owner.create_partner("Birch", &[&stage.agent]).await.key);
    let order = folder.path().join("order.pdf");
    std::fs::write(&order, "%PDF").unwrap();
    let inline = artifact("a", file(json!({"bytes": "QUJD", "name": "../order.pdf"})));
    let linked = artifact("b", file(json!({"uri": "/files/report.pdf", "name": "report.pdf"})));
    stage.puppet.will(Play::Stream(vec![inline, linked, done()]));

    let words =
        ["call", &link, "--key", &key, "--file", order.to_str().unwrap(), "--save-to", folder.path().to_str().unwrap()];
    let ran = doorplate(&words, "").await;
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(
        stage.puppet.last_message()["parts"][0]["file"],
        json!({"bytes": "JVBERg==", "name": "order.pdf", "mimeType": "application/pdf"})
    );
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(["order.pdf", "2-order.pdf", "report.pdf"].map(read), ["%PDF", "ABC", REPORT]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn files_of_many_pieces_come_back_whole_on_every_path_and_leave_nothing_behind() {
    let stage = Stage::new().await;
    let base64 = |step: usize| BASE64_STANDARD.encode(Vec::from_iter((0..2_500_001).map(|at| (at * step % 251) as u8)));
    let (sent, answered) = (base64(3), base64(7));
    let files = json!([{"file": {"bytes": answered}}, {"file": {"bytes": ""}}, {"file": {"bytes": sent}}]);
    stage.puppet.will(Play::Stream(vec![artifact("report", files), done()]));
    let (params, whole) = (sending(pdf(&sent)), json!([{"raw": answered}, {"raw": ""}, {"raw": sent}]));

    let events = stage.caller.stream(params.clone()).await.rest().await;
    let (retried, read) = (stage.caller.send(params).await, stage.caller.get(&events[0]["task"]).await);

    assert!(stage.puppet.last_message()["parts"][0]["file"]["bytes"] == sent);
    assert!(events.iter().any(|event| event["artifactUpdate"]["artifact"]["parts"] == whole));
    for task in [&retried, &read] {
        assert!(task["artifacts"][0]["parts"] == whole && task["history"][0]["parts"][0]["raw"] == sent);
    }
    assert_eq!(stage.app.sql.count("task_file_pieces").await, 7);
    stage.owner.delete(&format!("/conversations/{}", read["metadata"]["conversationId"].as_str().unwrap())).await.ok();
    assert_eq!([stage.app.sql.count("task_files").await, stage.app.sql.count("task_file_pieces").await], [0, 0]);
}

#[tokio::test]
async fn a_running_task_with_the_largest_file_can_be_read_and_leaves_room_for_a_second() {
    let stage = Stage::new().await;
    let most = "QUJD".repeat((25 << 20) / 3);
    let mut tasks = Vec::new();
    for _ in 0..2 {
        stage.puppet.will(Play::Stall(vec![artifact("draft", file(json!({"bytes": "QUJD".repeat(1 << 20)})))]));
        let mut params = sending(pdf(&most));
        params["configuration"] = json!({"returnImmediately": true, "historyLength": 0});
        tasks.push(stage.caller.send(params).await);
    }

    let read = stage.caller.result("GetTask", json!({"id": tasks[0]["id"], "historyLength": 0})).await;

    assert_eq!(state(&read), "WORKING");
}
