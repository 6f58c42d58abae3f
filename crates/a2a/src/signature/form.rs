//! The bytes that a signature covers.
//!
//! No SDK verifies the JSON that was served. Each parses the card into its own model, writes that out again and
//! prunes what is empty, so one card has several payloads.

use std::fmt::Write;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Sdk10,
    Sdk03,
    Specification,
    Sdk10Ascii,
}

impl Form {
    pub(super) fn payload(self, card: &Value) -> String {
        let mut card = card.clone();
        let dropped: &[&str] = match self {
            Self::Sdk03 => &["supportedInterfaces", "protocolVersion", "preferredTransport", "signatures"],
            _ => &["url", "protocolVersion", "preferredTransport", "security", "signatures"],
        };
        retain(Some(&mut card), |name| !dropped.contains(&name));
        if self == Self::Sdk03 {
            retain(card.get_mut("capabilities"), |name| name != "extendedAgentCard");
        }
        for (_, scheme) in card.get_mut("securitySchemes").and_then(Value::as_object_mut).into_iter().flatten() {
            retain(Some(scheme), |name| match self {
                Self::Sdk03 => name == "in" || name == "name",
                _ => name == "apiKeySecurityScheme",
            });
        }
        if self != Self::Specification {
            prune(&mut card);
        }
        match self {
            Self::Sdk10 | Self::Specification => canonical(&card),
            Self::Sdk03 | Self::Sdk10Ascii => ascii_only(&canonical(&card)),
        }
    }
}

fn retain(object: Option<&mut Value>, keep: impl Fn(&str) -> bool) {
    if let Some(Value::Object(members)) = object {
        members.retain(|name, _| keep(name));
    }
}

/// RFC 8785.
pub(crate) fn canonical(value: &Value) -> String {
    serde_json_canonicalizer::to_string(value).expect("a JSON value has only text keys and finite numbers")
}

/// Removes empty strings, arrays and objects, also those emptied on the way. Returns whether anything is left.
fn prune(value: &mut Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => {
            items.retain_mut(prune);
            !items.is_empty()
        }
        Value::Object(members) => {
            members.retain(|_, member| prune(member));
            !members.is_empty()
        }
        Value::Null => false,
        _ => true,
    }
}

/// As Python's `json.dumps` writes by default.
fn ascii_only(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7F) => ascii.push(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}").expect("a String takes any write"),
        }
    }
    ascii
}
