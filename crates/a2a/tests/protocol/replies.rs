use a2a::{
    Artifact, ArtifactUpdate, Event, Message, Part, Role, Status, Task, TaskState,
    wire::{EventWriter, ReplyTo, Request, RpcError, TaskPage},
};
use serde_json::{Value, json};

const NOON: i64 = 1_798_891_200_023;

fn reply_to(method: &str) -> ReplyTo {
    let body = json!({"jsonrpc": "2.0", "id": "r", "method": method, "params": {"id": "T"}}).to_string();
    Request::parse(body.as_bytes(), None).unwrap().reply
}

fn status(state: TaskState) -> Status {
    Status { state, message: None, timestamp_ms: Some(NOON) }
}

fn task() -> Task {
    Task {
        id: "T".into(),
        context_id: "C".into(),
        status: status(TaskState::Completed),
        artifacts: vec![Artifact::new("answer", vec![Part::text("Seven")])],
        history: vec![Message::new("m", Role::User, vec![Part::data(json!([1]))])],
        metadata: None,
    }
}

fn piece(text: &str) -> ArtifactUpdate {
    ArtifactUpdate { artifact: Artifact::new("answer", vec![Part::text(text)]), append: true, last_chunk: false }
}

fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

fn json_of(write: impl FnOnce(&mut Vec<u8>)) -> Value {
    let mut reply: Value = serde_json::from_str(written(write).trim_start_matches("data: ")).unwrap();
    assert_eq!((reply["jsonrpc"].take(), reply["id"].take()), (json!("2.0"), json!("r")));
    reply.get("result").unwrap_or(&reply["error"]).clone()
}

#[test]
fn a_task_is_spelled_as_each_revision_wants() {
    let new = json!({"id": "T", "contextId": "C",
        "status": {"state": "TASK_STATE_COMPLETED", "timestamp": "2027-01-02T12:00:00.023Z"},
        "artifacts": [{"artifactId": "answer", "parts": [{"text": "Seven"}]}],
        "history": [{"messageId": "m", "role": "ROLE_USER", "parts": [{"data": [1]}]}]});
    let old = json!({"kind": "task", "id": "T", "contextId": "C",
        "status": {"state": "completed", "timestamp": "2027-01-02T12:00:00.023Z"},
        "artifacts": [{"artifactId": "answer", "parts": [{"kind": "text", "text": "Seven"}]}],
        "history": [{"kind": "message", "messageId": "m", "role": "user",
            "parts": [{"kind": "data", "data": {"value": [1]}, "metadata": {"data_part_compat": true}}]}]});

    assert_eq!(json_of(|out| reply_to("GetTask").task(out, &task())), new);
    assert_eq!(json_of(|out| reply_to("GetTask").sent(out, &task())), json!({"task": new}));
    assert_eq!(json_of(|out| reply_to("tasks/get").sent(out, &task())), old);
    for spelled in [new, old] {
        assert_eq!(serde_json::from_value::<Event>(spelled).unwrap(), Event::Task(task()));
    }
}

#[test]
fn a_list_has_all_four_members_and_no_empty_history() {
    let mut task = Task { artifacts: Vec::new(), ..task() };
    task.keep_history(Some(0));
    let page = TaskPage { tasks: &[task], next_page_token: None, page_size: 50, total_size: 1 };
    let mut list = json_of(|out| reply_to("ListTasks").list(out, &page));

    assert_eq!(Vec::from_iter(list["tasks"][0].take().as_object().unwrap().keys()), ["id", "contextId", "status"]);
    assert_eq!(list, json!({"tasks": [null], "nextPageToken": "", "pageSize": 50, "totalSize": 1}));
}

#[test]
fn updates_carry_kind_and_final_only_in_the_old_revision() {
    let [new, old] =
        ["SubscribeToTask", "tasks/resubscribe"].map(|method| EventWriter::new(&reply_to(method), "T", "C"));
    let failed = Status { timestamp_ms: None, ..status(TaskState::Failed) };

    assert_eq!(
        json_of(|out| new.status(out, &failed, true, None)),
        json!({"statusUpdate": {"taskId": "T", "contextId": "C", "status": {"state": "TASK_STATE_FAILED"}}})
    );
    assert_eq!(
        json_of(|out| old.status(out, &failed, true, None)),
        json!({"kind": "status-update", "taskId": "T", "contextId": "C", "status": {"state": "failed"}, "final": true})
    );
    assert_eq!(
        json_of(|out| new.artifact(out, &piece("Sev"))),
        json!({"artifactUpdate": {"taskId": "T", "contextId": "C", "append": true, "lastChunk": false,
            "artifact": {"artifactId": "answer", "parts": [{"text": "Sev"}]}}})
    );
}

#[test]
fn a_frame_is_one_line_whatever_its_text() {
    let text = "é\n\r\u{85}…\u{2028}\u{2029}¢";
    let writer = EventWriter::new(&reply_to("tasks/resubscribe"), "T", "\u{2028}");
    let write = |out: &mut Vec<u8>| writer.artifact(out, &piece(text));

    assert!(!written(write).strip_suffix("\n\n").unwrap().contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']));
    assert_eq!(json_of(write)["artifact"]["parts"][0]["text"], text);
}

#[test]
fn an_error_has_details_only_in_the_new_revision_and_is_an_event_only_in_the_old() {
    let (new, old, error) = (reply_to("SubscribeToTask"), reply_to("tasks/resubscribe"), RpcError::task_not_found());

    assert_eq!(json_of(|out| new.error(out, &error))["data"][0]["reason"], "TASK_NOT_FOUND");
    assert_eq!(json_of(|out| old.error_event(out, &error)), json!({"code": -32001, "message": "Task not found."}));
    assert!(old.refuses_with_event(&error) && !new.refuses_with_event(&error));
    assert!(!old.refuses_with_event(&RpcError::unauthorized("No key.")));
}
