//! Telling an agent's work from its answer.
//!
//! A2A has no mark for reasoning or tool use. Google ADK writes `adk_thought` and `adk_type` into a part's metadata,
//! and frameworks built on it write the same under a prefix of their own.

use std::borrow::Cow;

use a2a::{Json, Part, View};

const CALLS: [&str; 2] = ["function_call", "tool_call"];
const RESULTS: [&str; 2] = ["function_response", "tool_response"];
const CODE: [&str; 2] = ["executable_code", "code_execution_result"];

pub enum Work<'a> {
    Thought(&'a str),
    /// With the tool's name.
    ToolCall(Cow<'a, str>),
    /// A result or code, of which nothing may be told.
    Hidden,
}

/// None for a part that is not work.
pub fn work_in(part: &Part) -> Option<Work<'_>> {
    if has_type(part, &CALLS) {
        return Some(
            part.as_data().and_then(|call| call.view().get("name")?.text()).map_or(Work::Hidden, Work::ToolCall),
        );
    }
    if has_type(part, &RESULTS) || has_type(part, &CODE) {
        return Some(Work::Hidden);
    }
    has_flag(part, "_thought").then(|| part.as_text().map_or(Work::Hidden, Work::Thought))
}

/// Whether the part is a call that the agent addresses to its caller, such as a request for approval.
pub fn is_call_to_caller(part: &Part) -> bool {
    has_type(part, &CALLS) && has_flag(part, "_is_long_running")
}

pub fn is_tool_result(part: &Part) -> bool {
    has_type(part, &RESULTS)
}

/// The one mark that `result` may carry, if it is the result of `call` and that is addressed to the caller.
pub fn mark_of_answer(result: &Part, call: &Part) -> Option<Json> {
    let (given, asked) = (result.as_data()?.view(), call.as_data()?.view());
    // Every member of the name counts, since parsers differ on which one does.
    let agrees = |name| {
        let mut named = given.members().filter(|(given, _)| given == name);
        member(given, name) == member(asked, name) && named.all(|(_, value)| value == member(asked, name))
    };
    result_of(call, View::NULL).filter(|_| is_tool_result(result) && agrees("id") && agrees("name"))?.metadata
}

/// The part that gives `response` as the result of a call to the caller, marked as the call is. None for any other part.
pub fn result_of(call: &Part, response: View) -> Option<Part> {
    let asked = call.as_data().filter(|_| is_call_to_caller(call))?.view();
    let (key, kind) = call.metadata.as_ref()?.view().members().find_map(|(key, value)| {
        let kind = CALLS.iter().position(|kind| key.ends_with("_type") && is_among(value, &[kind]))?;
        Some((key, Json::of(RESULTS[kind])))
    })?;
    let result = Json::object([("id", member(asked, "id")), ("name", member(asked, "name")), ("response", response)]);
    Some(Part { metadata: Some(Json::object([(key, kind.view())])), ..Part::data(result) })
}

/// Whether a member of a part's metadata is one of the marks.
pub fn is_mark(key: &str, value: View) -> bool {
    let is_known_type = || is_among(value, [CALLS, RESULTS, CODE].as_flattened());
    key.ends_with("_thought") || key.ends_with("_is_long_running") || (key.ends_with("_type") && is_known_type())
}

fn member<'a>(object: View<'a>, name: &str) -> View<'a> {
    object.get(name).unwrap_or(View::NULL)
}

fn is_among(value: View, kinds: &[&str]) -> bool {
    value.text().is_some_and(|text| kinds.contains(&&*text))
}

fn marks<'a>(part: &'a Part, ending: &'a str) -> impl Iterator<Item = View<'a>> {
    let members = part.metadata.iter().flat_map(|metadata| metadata.view().members());
    members.filter(move |(key, _)| key.ends_with(ending)).map(|(_, value)| value)
}

fn has_type(part: &Part, kinds: &[&str]) -> bool {
    marks(part, "_type").any(|value| is_among(value, kinds))
}

fn has_flag(part: &Part, ending: &str) -> bool {
    marks(part, ending)
        .any(|value| value == View::TRUE || value.text().is_some_and(|text| text.eq_ignore_ascii_case("true")))
}
