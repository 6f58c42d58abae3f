use a2a::{Content, Message, Part, Revision, TaskState, wire::RpcError};
use a2a_client::call::{CallError, Client, Route, Transport};
use axum::{Json, http::StatusCode, response::IntoResponse};
use outbound::Policy;
use serde_json::{Value, json};

use crate::{
    call::{answer, question, route, task},
    mock::Mock,
};

fn rest(mock: &Mock, revision: Revision) -> Route {
    Route { url: mock.url("/rest/"), transport: Transport::HttpJson, revision, ..route(mock) }
}

fn client(route: Route) -> Client {
    Client::new(&Policy::anywhere(), route, None).unwrap()
}

#[tokio::test]
async fn each_revision_has_its_own_paths() {
    let mock = Mock::start(|_| Json(task("TASK_STATE_COMPLETED", "Seven")).into_response()).await;
    for revision in [Revision::V10, Revision::V03] {
        let client = client(Route { tenant: Some("north".into()), ..rest(&mock, revision) });
        client.send(&question().into(), true).await.unwrap();
        drop(client.stream(&question().into()).await.unwrap());
        client.get("a/b?").await.unwrap();
        client.cancel("T").await.unwrap();
    }
    let paths = ["message:send", "message:stream", "tasks/a%2Fb%3F", "tasks/T:cancel"];
    assert_eq!(mock.paths(), ["north", "v1"].map(|prefix| paths.map(|path| format!("/rest/{prefix}/{path}"))).concat());
    assert_eq!(mock.asked()[0].body["message"]["parts"], json!([{"text": "bolts?"}]));
}

#[tokio::test]
async fn tasks_are_listed_page_by_page() {
    let mock = Mock::start(|asked| {
        let mut found = task("TASK_STATE_WORKING", "");
        found["history"] = json!([{"messageId": "m"}]);
        let is_second = asked.uri.contains("pageToken");
        Json(if is_second { json!({"tasks": [found]}) } else { json!({"nextPageToken": "a+b"}) }).into_response()
    })
    .await;
    let found = client(rest(&mock, Revision::V10)).find_task_of("m", "2026-01-01T00:00:00Z").await.unwrap();

    assert_eq!(found.unwrap().id, "T");
    assert_eq!(
        mock.paths()[1],
        "/rest/tasks?statusTimestampAfter=2026-01-01T00%3A00%3A00Z&pageSize=100&pageToken=a%2Bb"
    );
}

#[tokio::test]
async fn revision_03_is_spelled_as_proto_json_both_ways() {
    let spelled = json!([
        {"text": "bolts?"},
        {"data": {"data": {"content": {"data": 1}}}},
        {"file": {"name": "a.pdf", "fileWithBytes": "SlZCRVJnPT0="}},
        {"file": {"fileWithUri": "https://files.example/a"}},
    ]);
    let mut content = spelled.clone();
    content.as_array_mut().unwrap().push(json!({"file": {"name": "a.pdf", "fileWithBytes": "JVBERg=="}}));
    let said = json!({"role": "ROLE_AGENT", "content": content});
    let reply = json!({"task": {"id": "T", "status": {"state": "TASK_STATE_CANCELLED", "message": said}}});
    let mock = Mock::start(move |_| Json(reply.clone()).into_response()).await;

    let pdf = Part { content: Content::Raw(b"%PDF".to_vec().into()), filename: Some("a.pdf".into()), ..Part::text("") };
    let link = Part { content: Content::Url("https://files.example/a".into()), ..Part::text("") };
    let parts = vec![Part::text("bolts?"), Part::data(json!({"content": {"data": 1}})), pdf.clone(), link];
    let message = Message { parts: parts.clone(), reference_task_ids: vec!["R".into()], ..question() };
    let event = client(rest(&mock, Revision::V03)).send(&message.into(), true).await.unwrap();

    assert_eq!(mock.asked()[0].body["message"], json!({"messageId": "m", "role": "ROLE_USER", "content": spelled}));
    let a2a::Event::Task(task) = event else { panic!("{event:?}") };
    assert_eq!(
        (task.status.state, task.status.message.unwrap().parts),
        (TaskState::Canceled, [parts, vec![pdf]].concat())
    );
}

#[tokio::test]
async fn an_error_gets_the_code_that_json_rpc_has_for_it() {
    let error_of = async |status: u16, body: Value| {
        let status = StatusCode::from_u16(status).unwrap();
        let mock = Mock::start(move |_| (status, Json(body.clone())).into_response()).await;
        client(rest(&mock, Revision::V10)).get("T").await.unwrap_err()
    };
    let reason = json!({"error": {"code": 400, "message": "No.", "details": [{"reason": "TASK_NOT_CANCELABLE"}]}});
    for (status, body, code) in [
        (400, reason, RpcError::TASK_NOT_CANCELABLE),
        (404, json!({"message": "Task not found"}), RpcError::TASK_NOT_FOUND),
        (400, json!({"code": -32602, "message": "No."}), RpcError::INVALID_PARAMS),
        (500, json!({"message": "unknown exception"}), RpcError::INTERNAL),
    ] {
        assert!(matches!(error_of(status, body).await, CallError::Rpc(error) if error.code == code), "{code}");
    }
    for status in [401, 404, 429, 503] {
        let error = error_of(status, json!({"message": "From a gateway"})).await;
        assert!(matches!(error, CallError::Status { message: Some(_), .. }), "{error}");
    }
}

#[tokio::test]
async fn an_error_in_a_stream_ends_the_turn() {
    let events =
        [json!({"task": task("TASK_STATE_WORKING", "Sev")}), json!({"error": {"code": 500, "message": "Lost."}})];
    let frames: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    let mock = Mock::start(move |_| ([("content-type", "text/event-stream")], frames.clone()).into_response()).await;

    let error = answer(rest(&mock, Revision::V10), question()).await.unwrap_err();
    assert_eq!(error, CallError::Rpc(RpcError::new(RpcError::INTERNAL, "Lost.")));
}
