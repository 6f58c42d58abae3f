use a2a::{
    Content, Message, Part, Revision, Role, TaskState,
    wire::{BadRequest, Call, ListParams, Request, SendParams, limits},
};
use serde_json::{Value, json};

fn parse(method: &str, params: Value) -> Result<Request, BadRequest> {
    Request::parse(json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string().as_bytes(), None)
}

fn message(members: Value) -> Value {
    json!({"message": merged(json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "bolts?"}]}), members)})
}

fn configured(configuration: Value) -> Value {
    merged(message(json!({})), json!({"configuration": configuration}))
}

fn sent(params: Value) -> SendParams {
    match parse("SendMessage", params).unwrap().call {
        Call::Send(params) => params,
        other => panic!("not a send: {other:?}"),
    }
}

#[track_caller]
fn assert_refused(outcome: Result<Request, BadRequest>, code: i32, naming: &str) {
    let error = outcome.unwrap_err().error;
    assert!(error.code == code && error.message.contains(naming), "{error}");
}

#[test]
fn the_method_picks_the_revision_and_both_read_as_one_call() {
    let old = json!({"message": {"kind": "message", "messageId": "m", "role": "user",
        "parts": [{"kind": "text", "text": "bolts?"}]}});
    let (old, new) =
        (parse("message/stream", old).unwrap(), parse("SendStreamingMessage", message(json!({}))).unwrap());

    assert_eq!((old.reply.revision, new.reply.revision), (Revision::V03, Revision::V10));
    assert!(old.reply.streaming && new.reply.streaming);
    assert_eq!(old.call, new.call);
}

#[test]
fn snake_case_nulls_unknown_fields_and_empty_ids_are_all_read() {
    let params = sent(json!({
        "tenant": "", "configuration": {"return_immediately": true, "history_length": "2"},
        "message": {"message_id": "m", "role": 1, "context_id": "north", "task_id": "", "metadata": null, "extra": [],
            "parts": [{"text": "a", "data": null}, {"data": null}]},
    }));

    let parts = vec![Part::text("a"), Part::data(Value::Null)];
    let message = Message { context_id: Some("north".into()), ..Message::new("m", Role::User, parts) };
    let (metadata, accepted_output_modes) = Default::default();
    assert_eq!(
        params,
        SendParams { message, metadata, accepted_output_modes, blocking: false, history_length: Some(2), push: None }
    );
}

#[test]
fn a_send_blocks_unless_it_asks_not_to() {
    assert!(sent(message(json!({}))).blocking);
    assert!(!sent(configured(json!({"blocking": false}))).blocking);
}

#[test]
fn a_byte_order_mark_and_an_escaped_slash_change_nothing() {
    let body = "\u{feff}\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tasks\\/get\",\"params\":{\"id\":\"t\"}}\r\n";
    assert_eq!(Request::parse(body.as_bytes(), None).unwrap().call, Call::Get { id: "t".into(), history_length: None });
}

#[test]
fn an_id_goes_back_exactly_as_it_came() {
    for id in ["7", r#""7""#, "-1.50", "123456789012345678901234567890", "null"] {
        let body = format!(r#"{{"jsonrpc":"2.0","id": {id} ,"method":"ListTasks"}}"#);
        assert_eq!(Request::parse(body.as_bytes(), None).unwrap().reply.id.as_json(), id);
    }
}

#[test]
fn a_broken_envelope_is_refused_with_the_code_for_its_fault() {
    for (body, code, naming) in [
        (&br#"{"jsonrpc":"2.0","#[..], -32700, "not valid JSON"),
        (b"", -32700, "not valid JSON"),
        (b"{\"jsonrpc\":\"\xff\"}", -32700, "UTF-8"),
        (br#"["2.0",1,"GetTask",{}]"#, -32600, "Batches"),
        (br#"{"id":1,"method":"GetTask"}"#, -32600, "jsonrpc"),
        (br#"{"jsonrpc":"2.0","id":{},"method":"GetTask"}"#, -32600, "id must"),
        (br#"{"jsonrpc":"2.0","id":1,"method":5}"#, -32600, "method"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"tasks/list"}"#, -32601, "tasks/list"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"GetTask","params":["t"]}"#, -32602, "params must be an object"),
    ] {
        assert_refused(Request::parse(body, None), code, naming);
    }
}

#[test]
fn only_a_known_version_may_be_named() {
    let body = br#"{"jsonrpc":"2.0","id":1,"method":"ListTasks"}"#;
    for version in ["1.0", "1.0.1", " 1.0 ", ""] {
        assert_eq!(Request::parse(body, Some(version)).unwrap().reply.revision, Revision::V10);
    }
    for version in ["7.0", "0.2", "1.1", "latest"] {
        assert_refused(Request::parse(body, Some(version)), -32009, "A2A-Version");
    }
}

#[test]
fn a_method_must_be_one_of_the_version_that_is_named() {
    let get = |method| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"id": "t"}}).to_string();
    for version in ["0.3", " 0.3.0 ", ""] {
        assert_eq!(Request::parse(get("tasks/get").as_bytes(), Some(version)).unwrap().reply.revision, Revision::V03);
    }
    assert_refused(Request::parse(get("GetTask").as_bytes(), Some("0.3")), -32601, "Send A2A-Version: 1.0");
    assert_refused(Request::parse(get("tasks/get").as_bytes(), Some("1.0")), -32601, "Send A2A-Version: 0.3");
}

#[test]
fn only_a_sound_request_without_an_id_is_a_notification() {
    let is_notification = |body: &str| {
        Request::parse(body.as_bytes(), None).map_or_else(|bad| bad.reply, |request| request.reply).is_notification
    };
    assert!(is_notification(r#"{"jsonrpc":"2.0","method":"ListTasks"}"#));
    assert!(is_notification(r#"{"jsonrpc":"2.0","method":"Unknown"}"#));
    assert!(!is_notification(r#"{"jsonrpc":"2.0","id":null,"method":"ListTasks"}"#));
    assert!(!is_notification(r#"{"jsonrpc":"2.0","method":1}"#));
}

#[test]
fn a_bad_message_is_refused_naming_the_field() {
    for (members, naming) in [
        (json!({"messageId": null}), "params.message.messageId"),
        (json!({"role": "ROLE_AGENT"}), "params.message.role"),
        (json!({"role": "boss"}), "params.message.role"),
        (json!({"parts": []}), "params.message.parts"),
        (json!({"parts": "hi"}), "params.message.parts"),
        (json!({"parts": [{"text": "a"}, {"text": 5}]}), "params.message.parts[1].text"),
        (json!({"parts": [{"kind": "text"}]}), "params.message.parts[0]"),
        (json!({"parts": [{"text": "a\0"}]}), "NUL"),
        (json!({"contextId": "a\0"}), "contextId must not contain a NUL"),
        (json!({"metadata": []}), "params.message.metadata"),
    ] {
        assert_refused(parse("SendMessage", message(members)), -32602, naming);
    }
    assert_refused(parse("SendMessage", configured(json!({"historyLength": -1}))), -32602, "historyLength");
}

#[test]
fn input_at_a_limit_is_read_and_one_past_it_is_refused() {
    let with_parts = |count| message(json!({"parts": vec![json!({"text": "a"}); count]}));
    let with_id = |bytes| message(json!({"contextId": "c".repeat(bytes)}));
    // The envelope, params, message, parts and part are five levels.
    let with_depth =
        |depth| message(json!({"parts": [{"data": (5..depth).fold(json!("[{"), |inner, _| json!([inner]))}]}));

    assert_eq!(sent(with_parts(limits::MAX_PARTS)).message.parts.len(), 256);
    assert_eq!(sent(with_id(limits::MAX_ID_BYTES)).message.context_id.unwrap().len(), 256);
    assert!(matches!(sent(with_depth(limits::MAX_NESTING)).message.parts[0].content, Content::Data(_)));
    assert_refused(parse("SendMessage", with_parts(257)), -32602, "256 parts");
    assert_refused(parse("SendMessage", with_id(257)), -32602, "256 bytes");
    assert_refused(parse("SendMessage", with_depth(65)), -32600, "64 levels");
}

#[test]
fn a_refusal_never_repeats_a_large_input() {
    let huge = "x".repeat(1 << 20);
    for outcome in [parse(&huge, json!({})), parse("SendMessage", message(json!({"role": huge})))] {
        assert!(outcome.unwrap_err().error.message.len() < 1_000);
    }
}

#[test]
fn what_is_absent_gets_the_protocols_own_error() {
    assert_refused(parse("GetExtendedAgentCard", json!({})), -32004, "extended card");
    assert_refused(parse("agent/getAuthenticatedExtendedCard", json!({})), -32007, "extended card");
}

#[test]
fn a_listing_reads_its_filters() {
    let list = |params| parse("ListTasks", params).map(|request| request.call);
    let everything = ListParams {
        context_id: None,
        state: None,
        page_size: 50,
        page_token: None,
        history_length: None,
        updated_after_ms: None,
        include_artifacts: false,
    };
    assert_eq!(list(json!({"status": "UNRECOGNIZED", "pageToken": ""})), Ok(Call::List(everything.clone())));

    let asked =
        json!({"status": "TASK_STATE_FAILED", "page_size": 3, "statusTimestampAfter": "1970-01-01T01:00:02+01:00"});
    let failed =
        ListParams { state: Some(TaskState::Failed), page_size: 3, updated_after_ms: Some(2_000), ..everything };
    assert_eq!(list(asked), Ok(Call::List(failed)));
    assert_refused(parse("ListTasks", json!({"pageSize": 101})), -32602, "pageSize");
    assert_refused(parse("ListTasks", json!({"status": "DONE"})), -32602, "params.status");
}

/// `object` with `members` replacing its own. A null removes one.
fn merged(mut object: Value, members: Value) -> Value {
    let own = object.as_object_mut().unwrap();
    own.extend(members.as_object().unwrap().clone());
    own.retain(|_, value| !value.is_null());
    object
}
