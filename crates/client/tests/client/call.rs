use a2a::{Message, Part, Revision, Role, TaskState};
use a2a_client::call::{Answer, CallError, Client, Earlier, KeyPlacement, MAX_REPLY_BYTES, Route, Transport};
use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use outbound::{Policy, TransferError};
use serde_json::{Value, json};

use crate::mock::Mock;

pub fn route(mock: &Mock) -> Route {
    Route {
        url: mock.url("/a2a"),
        revision: Revision::V10,
        tenant: None,
        streaming: true,
        placement: KeyPlacement::bearer(),
        transport: Transport::JsonRpc,
        alternatives: Vec::new(),
        stands_for: None,
    }
}

pub fn question() -> Message {
    Message::new("m", Role::User, vec![Part::text("bolts?")])
}

pub async fn answer(route: Route, message: Message) -> Result<Answer, CallError> {
    let mut exchange =
        Client::new(&Policy::anywhere(), route, Some("secret".into()))?.ask(&message.into(), Earlier::Skipped).await?;
    let mut answer = Answer::default();
    while let Some(step) = exchange.next().await? {
        answer.add(step)?;
    }
    Ok(answer)
}

pub fn result(result: Value) -> Response {
    Json(json!({"jsonrpc": "2.0", "id": 1, "result": result})).into_response()
}

fn stream(events: &[Value]) -> Response {
    let frames = events.iter().map(|event| format!(": ping\r\n\r\ndata: {}\r\n\r\n", json!({"result": event})));
    ([("content-type", "text/event-stream; charset=utf-8")], frames.collect::<String>()).into_response()
}

async fn streamed(events: Vec<Value>) -> Answer {
    let mock = Mock::start(move |_| stream(&events)).await;
    answer(route(&mock), question()).await.unwrap()
}

pub fn task(state: &str, text: &str) -> Value {
    json!({"id": "T", "contextId": "C", "status": {"state": state}, "artifacts": [{"artifactId": "a", "parts": [{"text": text}]}]})
}

fn chunk(id: &str, part: Value, append: bool) -> Value {
    json!({"artifactUpdate": {"taskId": "T", "artifact": {"artifactId": id, "parts": [part]}, "append": append}})
}

fn piece(text: &str, append: bool) -> Value {
    chunk("a", json!({"text": text}), append)
}

fn status(state: &str, parts: Value) -> Value {
    json!({"kind": "status-update", "taskId": "T", "status": {"state": state, "message": {"role": "agent", "parts": parts}}})
}

fn working(text: &str) -> Value {
    status("working", json!([{"text": text}]))
}

fn done() -> Value {
    json!({"statusUpdate": {"taskId": "T", "status": {"state": "TASK_STATE_COMPLETED"}}})
}

#[tokio::test]
async fn each_revision_is_spoken_in_its_own_words() {
    let mock = Mock::start(|_| result(task("completed", "Seven"))).await;
    answer(Route { tenant: Some("north".into()), ..route(&mock) }, question()).await.unwrap();
    answer(Route { revision: Revision::V03, streaming: false, ..route(&mock) }, question()).await.unwrap();

    let [new, old] = &mock.asked()[..] else { panic!("two requests") };
    assert_eq!((&new.body["method"], new.header("a2a-version")), (&json!("SendStreamingMessage"), "1.0"));
    assert_eq!(
        new.body["params"]["message"],
        json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "bolts?"}]})
    );
    assert_eq!(new.body["params"]["tenant"], "north");
    assert_eq!((&old.body["method"], old.header("a2a-version")), (&json!("message/send"), "0.3"));
    assert_eq!(old.body["params"]["message"]["parts"], json!([{"kind": "text", "text": "bolts?"}]));
}

#[tokio::test]
async fn the_key_goes_where_the_card_says() {
    let mock = Mock::start(|_| result(task("completed", "Seven"))).await;
    let named = [KeyPlacement::Header, KeyPlacement::Query, KeyPlacement::Cookie].map(|place| place("gate".into()));
    for placement in named.into_iter().chain([KeyPlacement::bearer()]) {
        answer(Route { placement, ..route(&mock) }, question()).await.unwrap();
    }

    let asked = mock.asked();
    let places = [asked[0].header("gate"), &asked[1].uri, asked[2].header("cookie"), asked[3].header("authorization")];
    assert_eq!(places, ["secret", "/a2a?gate=secret", "gate=secret", "Bearer secret"]);
}

#[tokio::test]
async fn however_an_answer_arrives_it_is_reported_once() {
    let whole = json!([{"text": "Seven crates"}]);
    for events in [
        vec![piece("Sev", false), piece("en cra", true), piece("tes", true), done()],
        vec![piece("", false), piece("Seven", true), piece(" crates", true), piece("Seven crates", false), done()],
        vec![piece("Seven", false), piece("Seven crates", false), json!({"task": task("completed", "Seven crates")})],
        vec![piece("Seven crates", false), status("completed", whole.clone())],
        vec![status("completed", whole.clone())],
        vec![status("working", whole.clone()), done()],
        vec![json!({"message": {"role": "ROLE_AGENT", "parts": whole}})],
        ["Sev", "en cra", "tes"]
            .map(|token| json!({"message": {"role": "assistant", "parts": [{"text": token}]}}))
            .into(),
        vec![working("Sev"), working("en cra"), working("tes"), done()],
        vec![working("Seven"), working("Seven crates"), done()],
        vec![piece("Six", false), piece(" barrels", true), piece("Seven crates", false), done()],
    ] {
        let answer = streamed(events.clone()).await;
        assert_eq!((answer.state, &*answer.plain().text), (TaskState::Completed, "Seven crates"), "{events:?}");
    }
}

#[tokio::test]
async fn separate_artifacts_are_separate_paragraphs_and_json_stays_json() {
    let events = vec![
        piece("Seven.", false),
        chunk("b", json!({"text": "More."}), false),
        chunk("c", json!({"data": {"n": 7}}), false),
        done(),
    ];
    let answer = streamed(events).await;
    assert_eq!((&*answer.plain().text, answer.plain().data), ("Seven.\n\nMore.", vec![json!({"n": 7}).into()]));
}

#[tokio::test]
async fn of_an_agents_work_only_words_and_tool_names_are_reported() {
    let adk = |kind, data| json!({"data": data, "metadata": {"adk_type": kind}});
    let tool_result = adk("function_response", json!({"name": "count", "response": "ledger"}));
    let events = vec![
        status(
            "working",
            json!([{"text": "Looking."}, adk("function_call", json!({"name": "count", "args": "ledger"}))]),
        ),
        status("working", json!([tool_result.clone(), {"data": {"rows": "ledger"}}])),
        chunk("work", tool_result, false),
        chunk("work", json!({"text": "Adding up.", "metadata": {"adk_thought": true}}), true),
        piece("Seven", false),
        done(),
    ];

    let answer = streamed(events).await;
    assert_eq!(answer.remarks, ["Looking.", "Used the tool count.", "Adding up."]);
    assert_eq!((&*answer.plain().text, answer.plain().data), ("Seven", vec![]));
}

#[tokio::test]
async fn an_agent_that_does_not_stream_or_whose_stream_drops_is_polled() {
    let mock = Mock::start(|asked| match asked.body["method"].as_str().unwrap() {
        "SendMessage" => result(json!({"task": task("working", "Sev")})),
        "SendStreamingMessage" => stream(&[piece("Sev", false)]),
        _ => result(task("completed", "Seven crates")),
    });
    let mock = mock.await;
    for streaming in [false, true] {
        assert_eq!(answer(Route { streaming, ..route(&mock) }, question()).await.unwrap().plain().text, "Seven crates");
    }
}

#[tokio::test]
async fn a_reply_to_a_question_brings_only_what_is_new() {
    let mock = Mock::start(|asked| {
        match (asked.body["method"].as_str().unwrap(), asked.body.pointer("/params/message/taskId")) {
            ("GetTask", _) => result(task("input-required", "Two sites.")),
            (_, None) => {
                stream(&[piece("Two sites.", false), status("input-required", json!([{"text": "Which site?"}]))])
            }
            _ => stream(&[
                json!({"task": task("input-required", "Two sites.")}),
                chunk("b", json!({"text": "Seven"}), false),
                done(),
            ]),
        }
    });
    let mock = mock.await;

    let asking = answer(route(&mock), question()).await.unwrap();
    assert_eq!((asking.state, asking.note().as_deref()), (TaskState::InputRequired, Some("Which site?")));
    let reply = answer(route(&mock), Message { task_id: asking.task_id.clone(), ..question() }).await.unwrap();
    assert_eq!((reply.state, &*reply.plain().text), (TaskState::Completed, "Seven"));
}

#[tokio::test]
async fn a_refusal_is_reported_as_what_it_is() {
    let refusal = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "Unknown."}});
    let mock = Mock::start(move |asked| match asked.uri.as_str() {
        "/locked" => (StatusCode::UNAUTHORIZED, "<h1>No</h1>").into_response(),
        "/moved" => Redirect::temporary("/a2a").into_response(),
        "/page" => "<html>".into_response(),
        "/endless" => {
            ([("content-type", "text/event-stream")], format!("data: {}", "x".repeat(MAX_REPLY_BYTES))).into_response()
        }
        _ => Json(refusal.clone()).into_response(),
    });
    let mock = mock.await;
    let error = async |path| answer(Route { url: mock.url(path), ..route(&mock) }, question()).await.unwrap_err();

    assert_eq!(error("/locked").await.to_string(), "the agent answered HTTP 401 Unauthorized");
    assert!(error("/moved").await.blames_card());
    assert_eq!(mock.paths(), ["/locked", "/moved"]);
    assert!(matches!(error("/a2a").await, CallError::Rpc(error) if error.code == -32601));
    assert!(matches!(error("/page").await, CallError::Malformed(_)));
    assert_eq!(error("/endless").await, TransferError::TooLarge(MAX_REPLY_BYTES).into());
}

#[tokio::test]
async fn a_failed_poll_is_repeated_and_chunks_that_the_agent_stored_apart_stay_one_part() {
    let polls = std::sync::atomic::AtomicUsize::new(0);
    let mock = Mock::start(move |asked| {
        let mut stored = task("completed", "Sev");
        stored["artifacts"][0]["parts"] = json!([{"text": "Sev"}, {"text": "en"}, {"text": " crates"}]);
        match (asked.body["method"].as_str().unwrap(), polls.fetch_add(1, std::sync::atomic::Ordering::SeqCst)) {
            ("SendStreamingMessage", _) => stream(&[piece("Sev", false), piece("en", true)]),
            (_, 1) => StatusCode::BAD_GATEWAY.into_response(),
            (_, 2) => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
            _ => result(stored),
        }
    });
    let mock = mock.await;

    let answer = answer(route(&mock), question()).await.unwrap();
    assert_eq!(
        (answer.state, &answer.artifacts[0].parts[..]),
        (TaskState::Completed, &[Part::text("Seven crates")][..])
    );
}

#[tokio::test]
async fn an_agent_that_refuses_to_stream_despite_its_card_is_sent_the_message_plainly() {
    let mock = Mock::start(|asked| match asked.body["method"].as_str().unwrap() {
        "SendMessage" => result(json!({"task": task("completed", "Seven")})),
        _ => Json(json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "Unknown."}})).into_response(),
    });
    assert_eq!(answer(route(&mock.await), question()).await.unwrap().plain().text, "Seven");
}

#[tokio::test]
async fn an_answer_in_working_statuses_of_which_some_were_missed_is_a_failure() {
    let mock = Mock::start(|asked| match asked.body["method"].as_str().unwrap() {
        "SendStreamingMessage" => stream(&[working("Sev")]),
        _ => result(json!({"id": "T", "status": {"state": "completed"}})),
    });
    let answer = answer(route(&mock.await), question()).await.unwrap();
    assert_eq!((answer.state, answer.artifacts), (TaskState::Failed, vec![]));
}
