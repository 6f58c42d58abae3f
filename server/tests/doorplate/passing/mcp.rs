//! An upstream agent's artifacts and questions, as an MCP client gets them.

use serde_json::{Value, json};

use super::{
    Stage,
    puppet::{Play, REPORT, artifact, done, status, text},
};
use crate::harness::{McpClient, Reply};

async fn on_mcp() -> (Stage, McpClient) {
    let stage = Stage::new().await;
    stage.owner.unpublish(&stage.agent).await;
    stage.owner.post(&stage.agent.at("channels/mcp"), json!({})).await.ok();
    let client = stage.app.mcp_client(&stage.agent, &stage.owner.create_partner("Birch", &[&stage.agent]).await);
    (stage, client)
}

fn file(name: &str, media_type: &str, member: &str, value: &str) -> Value {
    json!({"kind": "file", "file": {"name": name, "mimeType": media_type, member: value}})
}

#[tokio::test]
async fn text_data_and_files_each_become_their_own_kind_of_content() {
    let (stage, client) = on_mcp().await;
    let parts = json!([
        {"kind": "text", "text": "Checked."},
        {"kind": "data", "data": {"valid": true}},
        file("stamp.png", "image/png", "bytes", "iVBORw=="),
        file("notes.txt", "text/plain", "bytes", "aGk="),
        file("the report.pdf", "application/pdf", "uri", &format!("{}/files/report.pdf", stage.puppet.origin)),
        file("terms.pdf", "application/pdf", "uri", "https://files.example/terms.pdf"),
    ]);
    stage.puppet.will(Play::Stream(vec![artifact("papers", parts), done()]));

    let result = client.ask(json!({"message": "Hello"})).await;

    let content = &result["content"];
    assert_eq!((&content[0]["text"], &content[1]["text"]), (&json!("Checked."), &json!(r#"{"valid":true}"#)));
    assert_eq!(content[2], json!({"type": "image", "data": "iVBORw==", "mimeType": "image/png"}));
    assert_eq!(content[3]["resource"]["text"], "hi");
    let report = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, REPORT);
    assert_eq!(content[4]["resource"]["blob"], report);
    assert!(content[4]["resource"]["uri"].as_str().unwrap().ends_with("/the%20report.pdf"));
    assert_eq!(
        (&content[5]["type"], &content[5]["uri"]),
        (&json!("resource_link"), &json!("https://files.example/terms.pdf"))
    );
    assert_eq!(result["structuredContent"]["data"], json!([{"valid": true}]));
    let terms = json!({"name": "terms.pdf", "mimeType": "application/pdf", "uri": "https://files.example/terms.pdf"});
    assert_eq!(result["structuredContent"]["files"][3], terms);
    assert!(!result.to_string().contains(&stage.puppet.origin));
}

#[tokio::test]
async fn the_structured_result_says_when_it_leaves_data_out() {
    let (stage, client) = on_mcp().await;
    let parts = json!([{"data": {"rows": "x".repeat(70_000)}}, {"data": {"total": 5}}]);
    stage.puppet.will(Play::Stream(vec![artifact("tables", parts), done()]));

    let structured = client.ask(json!({"message": "Hello"})).await["structuredContent"].take();

    assert_eq!((&structured["data"], &structured["omitted_data"]), (&json!([{"total": 5}]), &json!(1)));
}

#[tokio::test]
async fn the_next_ask_in_a_thread_answers_the_agent_s_question() {
    let (stage, client) = on_mcp().await;
    stage.puppet.will(Play::Stream(vec![status("input-required", text("Which depot?"))]));
    stage.puppet.will(Play::Stream(vec![artifact("quote", text("120")), done()]));
    stage.puppet.will(Play::Stream(vec![done()]));

    let asked = client.ask(json!({"message": "Make a quote."})).await;
    let waiting = &asked["structuredContent"];
    assert_eq!(
        (&asked["isError"], &waiting["state"], &waiting["question"]),
        (&json!(false), &json!("input-required"), &json!("Which depot?"))
    );
    let answered =
        client.ask(json!({"message": r#"{"depot": "north"}"#, "thread": waiting["thread"]})).await["structuredContent"]
            .take();

    assert_eq!((&answered["task"], &answered["answer"]), (&waiting["task"], &json!("120")));
    let reply = stage.puppet.last_message();
    assert_eq!((&reply["taskId"], &reply["parts"][0]["data"]), (&json!("up-task"), &json!({"depot": "north"})));
    let next = client.ask(json!({"message": "Another.", "thread": waiting["thread"]})).await;
    assert_ne!(next["structuredContent"]["task"], waiting["task"]);
}

#[tokio::test]
async fn an_object_is_the_result_of_the_call_that_the_agent_has_addressed_to_its_caller() {
    let (stage, client) = on_mcp().await;
    let marks = json!({"adk_type": "function_call", "adk_is_long_running": true});
    let call = json!([{"kind": "data", "data": {"id": "c1", "name": "confirm", "args": {}}, "metadata": marks}]);
    stage.puppet.will(Play::Stream(vec![status("input-required", call)]));
    stage.puppet.will(Play::Stream(vec![done()]));
    let asked = client.ask(json!({"message": "Refund order 12."})).await;
    assert!(asked["content"][1]["text"].as_str().unwrap().contains("JSON object"), "{asked}");

    client.ask(json!({"message": r#"{"confirmed": true}"#, "thread": asked["structuredContent"]["thread"]})).await;

    let sent = &stage.puppet.last_message()["parts"][0];
    assert_eq!(sent["data"], json!({"id": "c1", "name": "confirm", "response": {"confirmed": true}}));
    assert_eq!(sent["metadata"]["adk_type"], "function_response");
}

#[tokio::test]
async fn the_agent_is_told_the_caller_and_the_trace_and_never_the_key() {
    const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let (stage, client) = on_mcp().await;
    stage.puppet.will(Play::Stream(vec![done()]));

    Reply::to(client.asking("Hello").header("traceparent", TRACE)).await;

    let (headers, params) = stage.puppet.calls("message/stream").remove(0);
    assert_eq!(headers["traceparent"], TRACE);
    assert_eq!(headers["doorplate-caller"], stage.owner.items("/partners").await[0]["id"].as_str().unwrap());
    assert!(!format!("{headers:?}{params}").contains("emk."));
}
