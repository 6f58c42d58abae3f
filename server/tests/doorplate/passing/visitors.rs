use reqwest::Method;
use serde_json::json;

use super::{
    Stage,
    puppet::{Play, artifact, done, status, text},
};
use crate::harness::Reply;

#[tokio::test]
async fn a_visitor_answers_the_agents_question_and_saves_its_file() {
    let stage = Stage::new().await;
    stage.owner.publish_on_website(&stage.agent, json!({})).await;
    let visitor = stage.app.visitor(&stage.agent);
    stage.puppet.will(Play::Stream(vec![status("input-required", text("*North* or south?"))]));
    let asking = visitor.ask("Send the plan.").await;
    assert_eq!(asking["state"], "input_required");
    let file = json!([{"file": {"bytes": "UGxhbg==", "name": "plan.pdf", "mimeType": "application/pdf"}}]);
    stage.puppet.will(Play::Stream(vec![artifact("plan", file), done()]));

    let turn = visitor.ask("North.").await;

    assert_eq!((&turn["id"], &turn["state"]), (&asking["id"], &json!("completed")));
    assert_eq!(turn["messages"], json!([{"text": "Send the plan."}, asking["notice"], {"text": "North."}]));
    let address = format!("/{}/files/{}", turn["id"].as_str().unwrap(), turn["files"][0]["id"].as_str().unwrap());
    assert_eq!(Reply::to(visitor.request(Method::GET, &address)).await.text(), "Plan");
    let (headers, params) = stage.puppet.calls("message/stream").pop().unwrap();
    assert!(headers["doorplate-caller"].to_str().unwrap().starts_with("visitor-"));
    assert!(!format!("{headers:?} {params}").contains(&visitor.secret));
}
