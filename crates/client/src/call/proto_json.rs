//! Between 0.3's two spellings: that of JSON-RPC, and the ProtoJSON of HTTP+JSON.
//!
//! The Python SDK puts a file's base64 text into a `bytes` field, so on the wire a file is encoded twice.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Map, Value, json};

/// Respells a user's message as ProtoJSON.
pub(super) fn write_message(message: &mut Value) {
    let Value::Object(message) = message else { return };
    // Servers refuse a member that their protobuf lacks.
    message.retain(|name, _| name != "kind" && name != "referenceTaskIds");
    message.insert("role".into(), "ROLE_USER".into());
    rename(message, "parts", "content");
    for part in objects(message.get_mut("content")) {
        part.shift_remove("kind");
        if let Some(data) = part.get_mut("data") {
            *data = json!({"data": data.take()});
        }
        if let Some(Value::Object(file)) = part.get_mut("file") {
            rename(file, "uri", "fileWithUri");
            if let Some(Value::String(base64)) = file.shift_remove("bytes") {
                file.insert("fileWithBytes".into(), STANDARD.encode(base64).into());
            }
        }
    }
}

/// Respells a task, a message or an update as JSON-RPC has it. Metadata and data are left as they are.
pub(super) fn read_result(result: &mut Map<String, Value>) {
    rename(result, "content", "parts");
    for (name, member) in result {
        match name.as_str() {
            "task" | "message" | "statusUpdate" | "artifactUpdate" | "status" | "artifact" | "artifacts"
            | "history" => {
                objects(Some(member)).for_each(read_result);
            }
            // A part with a `kind` is in JSON-RPC's spelling already.
            "parts" => objects(Some(member)).filter(|part| !part.contains_key("kind")).for_each(read_part),
            _ => {}
        }
    }
}

fn read_part(part: &mut Map<String, Value>) {
    if let Some(data) = part.get_mut("data") {
        *data = data.get_mut("data").map_or_else(|| json!({}), Value::take);
    }
    if let Some(Value::Object(file)) = part.get_mut("file") {
        rename(file, "fileWithUri", "uri");
        if let Some(Value::String(base64)) = file.shift_remove("fileWithBytes") {
            file.insert("bytes".into(), encoded_once(base64).into());
        }
    }
}

/// Other SDKs encode a file once, so the outer encoding is removed only if what it holds is base64.
fn encoded_once(base64: String) -> String {
    let inner = STANDARD.decode(&base64).ok().filter(|inner| STANDARD.decode(inner).is_ok());
    inner.and_then(|inner| String::from_utf8(inner).ok()).unwrap_or(base64)
}

/// The value if it is an object, or the objects in it if it is a list.
fn objects(value: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    let values = match value {
        Some(Value::Array(items)) => items.as_mut_slice(),
        Some(one) => std::slice::from_mut(one),
        None => &mut [],
    };
    values.iter_mut().filter_map(Value::as_object_mut)
}

fn rename(object: &mut Map<String, Value>, from: &str, to: &str) {
    if let Some(value) = object.shift_remove(from) {
        object.insert(to.into(), value);
    }
}
