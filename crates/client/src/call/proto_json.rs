//! Between 0.3's two spellings: that of JSON-RPC, and the ProtoJSON of HTTP+JSON. Metadata and data are copied as they are.
//!
//! The Python SDK puts a file's base64 text into a `bytes` field, so on the wire a file is encoded twice.

use a2a::View;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

/// Respells the parameters of a send as ProtoJSON.
pub(super) fn write_params(params: View) -> String {
    let mut out = String::new();
    object(&mut out, params, |out, name, value| match name {
        "message" => write_message(named(out, name), value),
        _ => copy(out, name, value),
    });
    out
}

fn write_message(out: &mut String, message: View) {
    object(out, message, |out, name, value| match name {
        // Servers refuse a member that their protobuf lacks.
        "kind" | "referenceTaskIds" => {}
        "role" => named(out, name).push_str(r#""ROLE_USER""#),
        "parts" => each(named(out, "content"), value, write_part),
        _ => copy(out, name, value),
    });
}

fn write_part(out: &mut String, part: View) {
    object(out, part, |out, name, value| match name {
        "kind" => {}
        "data" => named(out, name).extend([r#"{"data":"#, value.as_str(), "}"]),
        "file" => object(named(out, name), value, |out, name, value| match (name, value.text()) {
            ("uri", _) => copy(out, "fileWithUri", value),
            ("bytes", Some(base64)) => named(out, "fileWithBytes").extend(["\"", &STANDARD.encode(&*base64), "\""]),
            _ => copy(out, name, value),
        }),
        _ => copy(out, name, value),
    });
}

/// Respells a task, a message or an update as JSON-RPC has it.
pub(super) fn read_result(out: &mut String, result: View) {
    object(out, result, |out, name, value| match name {
        "task" | "message" | "statusUpdate" | "artifactUpdate" | "status" | "artifact" | "artifacts" | "history" => {
            each(named(out, name), value, read_result);
        }
        "parts" | "content" => each(named(out, "parts"), value, read_part),
        _ => copy(out, name, value),
    });
}

fn read_part(out: &mut String, part: View) {
    // A part with a `kind` is in JSON-RPC's spelling already.
    if part.get("kind").is_some() {
        return out.push_str(part.as_str());
    }
    object(out, part, |out, name, value| match name {
        "data" => named(out, name).push_str(value.get("data").map_or("{}", View::as_str)),
        "file" => object(named(out, name), value, |out, name, value| match name {
            "fileWithUri" => copy(out, "uri", value),
            "fileWithBytes" => match value.text().and_then(|base64| inner_base64(&base64)) {
                Some(base64) => named(out, "bytes").extend(["\"", &base64, "\""]),
                None => copy(out, "bytes", value),
            },
            _ => copy(out, name, value),
        }),
        _ => copy(out, name, value),
    });
}

/// Other SDKs encode a file once, so the outer encoding is removed only if what it holds is base64.
fn inner_base64(base64: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(base64).ok().filter(|inner| STANDARD.decode(inner).is_ok())?).ok()
}

/// Writes an object with what `member` makes of each member. Any other value is copied.
fn object(out: &mut String, value: View, mut member: impl FnMut(&mut String, &str, View)) {
    if !value.is_object() {
        return out.push_str(value.as_str());
    }
    out.push('{');
    value.members().for_each(|(name, value)| member(out, &name, value));
    out.push('}');
}

/// Respells each item of a list, or else the one value.
fn each(out: &mut String, value: View, respell: fn(&mut String, View)) {
    if !value.is_array() {
        return respell(out, value);
    }
    out.push('[');
    for (index, item) in value.items().enumerate() {
        out.extend((index > 0).then_some(','));
        respell(out, item);
    }
    out.push(']');
}

/// Begins a member, whose value the caller writes.
fn named<'a>(out: &'a mut String, name: &str) -> &'a mut String {
    out.extend([if out.ends_with('{') { "" } else { "," }, &json!(name).to_string(), ":"]);
    out
}

fn copy(out: &mut String, name: &str, value: View) {
    named(out, name).push_str(value.as_str());
}
