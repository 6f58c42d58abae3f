//! What goes up: all that the caller sent, except what it could use to pose as Doorplate or as the agent's own tools.

use a2a::{Json, Message, Part, merge_metadata, retain_metadata};
use a2a_client::{call::Outgoing, marks};
use http::{HeaderMap, HeaderValue};
use serde_json::json;

use crate::engines::{Caller, Start, TurnInput};

/// The member of metadata that only Doorplate writes.
const OURS: &str = "doorplate";

/// The caller's id for its message, made unique among all callers.
pub(super) fn message_id(turn: &TurnInput) -> String {
    let suffix = turn.setting.conversation.map_or(0, |conversation| conversation.0.as_u64_pair().0);
    format!("{}-{suffix:016x}", turn.message.message_id)
}

pub(super) fn outgoing(turn: TurnInput, reference_task_ids: Vec<String>) -> Outgoing {
    let message_id = message_id(&turn);
    let TurnInput { mut message, setting, .. } = turn;
    let open_calls = open_calls(&setting.start);
    message.parts.iter_mut().for_each(|part| drop_forgeries(part, &open_calls));
    let ours = Json::from(json!({OURS: setting.caller}));
    let signed = |mut metadata| {
        merge_metadata(&mut metadata, Some(ours.clone()));
        metadata
    };
    Outgoing {
        message: Message { message_id, reference_task_ids, metadata: signed(message.metadata), ..message },
        metadata: signed(setting.extras.metadata),
        accepted_output_modes: setting.extras.accepted_output_modes,
    }
}

/// `passed` with the headers that name the caller.
pub(super) fn headers(caller: &Caller, mut passed: HeaderMap) -> HeaderMap {
    for (name, text) in
        [("doorplate-caller", Some(&caller.id)), ("doorplate-caller-reference", caller.reference.as_ref())]
    {
        if let Some(value) = text.and_then(|text| HeaderValue::try_from(text).ok()) {
            passed.insert(name, value);
        }
    }
    passed
}

/// The calls that the agent has addressed to the caller in its open question.
pub(super) fn open_calls(start: &Start) -> Vec<Part> {
    let Start::Reply(Some(question)) = start else { return Vec::new() };
    question.parts.iter().filter(|part| marks::is_call_to_caller(part)).cloned().collect()
}

/// A part loses all marks. It is marked as a result again only if it is that of an open call.
fn drop_forgeries(part: &mut Part, open_calls: &[Part]) {
    let mark = open_calls.iter().find_map(|call| marks::mark_of_answer(part, call));
    retain_metadata(&mut part.metadata, |key, value| key != OURS && !marks::is_mark(key, value));
    merge_metadata(&mut part.metadata, mark);
}
