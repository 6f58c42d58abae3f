//! The bytes that a signature covers.
//!
//! No SDK verifies the JSON that was served. Each parses the card into its own model, writes that out again and
//! prunes what is empty, so one card has several payloads, and each leaves something out.

use std::{
    collections::BTreeMap,
    fmt::{self, Write},
};

use serde_json::{Map, Value, json};

/// Each kind of scheme: 0.3's `type`, and the member that wraps it in 1.0.
pub const SCHEME_KINDS: [(&str, &str); 5] = [
    ("apiKey", "apiKeySecurityScheme"),
    ("http", "httpAuthSecurityScheme"),
    ("oauth2", "oauth2SecurityScheme"),
    ("openIdConnect", "openIdConnectSecurityScheme"),
    ("mutualTLS", "mtlsSecurityScheme"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// The 1.0 members, pruned: the Python and JavaScript SDKs.
    Sdk10,
    /// The 0.3 members, pruned and in ASCII: the Python SDK 0.3.
    Sdk03,
    /// The 1.0 members, with required ones kept even when empty.
    Specification,
    /// As [`Sdk10`](Self::Sdk10) but in ASCII: the first Python SDKs for 1.0.
    Sdk10Ascii,
    /// The whole document, as signers without an SDK read the specification.
    Served,
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sdk10 => "the 1.0 SDKs' form",
            Self::Sdk03 => "the 0.3 SDK's form",
            Self::Specification => "the specification's form",
            Self::Sdk10Ascii => "the early 1.0 SDK's form",
            Self::Served => "the document as served",
        })
    }
}

impl Form {
    pub const ALL: [Self; 5] = [Self::Sdk10, Self::Sdk03, Self::Specification, Self::Sdk10Ascii, Self::Served];

    pub fn payload(self, card: &Value) -> String {
        let mut view = match self {
            Self::Sdk10 | Self::Specification | Self::Sdk10Ascii => view_10(card),
            Self::Sdk03 => view_03(card),
            Self::Served => card.clone(),
        };
        remove_if(&mut view, "signatures", |_| true);
        if !matches!(self, Self::Specification | Self::Served) {
            prune(&mut view);
        }
        match self {
            Self::Sdk03 => ascii_only(&python_json(&view)),
            Self::Sdk10Ascii => ascii_only(&canonical(&view)),
            _ => canonical(&view),
        }
    }
}

/// What a 1.0 model keeps of a card. Protobuf omits a member that has its default, unless it is required or optional.
fn view_10(card: &Value) -> Value {
    let mut view = pick(
        card,
        "name description version supportedInterfaces provider documentationUrl iconUrl capabilities \
         defaultInputModes defaultOutputModes skills",
        "securitySchemes securityRequirements",
    );
    narrow(&mut view, "provider", |provider| pick(provider, "organization url", ""));
    narrow_each(&mut view, "supportedInterfaces", |entry| pick(entry, "url protocolBinding protocolVersion", "tenant"));
    narrow(&mut view, "capabilities", |capabilities| {
        let mut view = pick(capabilities, "streaming pushNotifications extendedAgentCard", "extensions");
        narrow_each(&mut view, "extensions", |extension| pick(extension, "", "uri description required params"));
        view
    });
    narrow_each(&mut view, "skills", |skill| {
        pick(skill, "id name description tags", "examples inputModes outputModes securityRequirements")
    });
    narrow_each(&mut view, "securitySchemes", scheme_10);
    view
}

fn scheme_10(scheme: &Value) -> Value {
    let wrapped = SCHEME_KINDS.iter().find_map(|(_, wrapper)| Some((wrapper, scheme.get(wrapper)?.clone())));
    let converted = || {
        let (_, wrapper) = SCHEME_KINDS.iter().find(|(kind, _)| scheme["type"] == *kind)?;
        let mut members = scheme.clone();
        members["location"] = scheme["in"].clone();
        Some((wrapper, members))
    };
    let Some((wrapper, members)) = wrapped.or_else(converted) else { return json!({}) };
    let mut members =
        pick(&members, "location name scheme flows openIdConnectUrl", "description bearerFormat oauth2MetadataUrl");
    narrow_each(&mut members, "flows", |flow| {
        pick(flow, "authorizationUrl deviceAuthorizationUrl tokenUrl scopes", "refreshUrl pkceRequired")
    });
    json!({*wrapper: members})
}

/// What the Python 0.3 model keeps of a card. It omits a member that has its default, and a scheme's `type` is one.
fn view_03(card: &Value) -> Value {
    let mut view = pick(
        card,
        "name description version url protocolVersion preferredTransport additionalInterfaces provider \
         documentationUrl iconUrl capabilities securitySchemes security defaultInputModes defaultOutputModes skills \
         supportsAuthenticatedExtendedCard",
        "",
    );
    remove_if(&mut view, "protocolVersion", |version| version == "0.3.0");
    remove_if(&mut view, "preferredTransport", |transport| transport == "JSONRPC");
    narrow(&mut view, "provider", |provider| pick(provider, "organization url", ""));
    narrow_each(&mut view, "additionalInterfaces", |entry| pick(entry, "url transport", ""));
    narrow(&mut view, "capabilities", |capabilities| {
        let mut view = pick(capabilities, "streaming pushNotifications stateTransitionHistory extensions", "");
        narrow_each(&mut view, "extensions", |extension| pick(extension, "uri description required params", ""));
        view
    });
    narrow_each(&mut view, "skills", |skill| {
        pick(skill, "id name description tags examples inputModes outputModes security", "")
    });
    narrow_each(&mut view, "securitySchemes", |scheme| {
        pick(scheme, "description in name scheme bearerFormat flows oauth2MetadataUrl openIdConnectUrl", "")
    });
    view
}

/// The members named in `kept`, and those in `unless_default` that are neither empty nor false.
fn pick(object: &Value, kept: &str, unless_default: &str) -> Value {
    let is_default = |value: &Value| match value {
        Value::Bool(flag) => !flag,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    };
    let member = |name| Some((name, object.get(name).filter(|value| !value.is_null())?));
    let others = unless_default.split_whitespace().filter_map(member).filter(|(_, value)| !is_default(value));
    let members = kept.split_whitespace().filter_map(member).chain(others);
    Value::Object(members.map(|(name, value): (&str, _)| (name.to_owned(), value.clone())).collect::<Map<_, _>>())
}

fn narrow(object: &mut Value, name: &str, view: impl Fn(&Value) -> Value) {
    if let Some(member) = object.get_mut(name) {
        *member = view(member);
    }
}

/// Narrows each item of a list, or each value of a map.
fn narrow_each(object: &mut Value, name: &str, view: impl Fn(&Value) -> Value) {
    match object.get_mut(name) {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| *item = view(item)),
        Some(Value::Object(members)) => members.values_mut().for_each(|member| *member = view(member)),
        _ => {}
    }
}

fn remove_if(object: &mut Value, name: &str, unwanted: impl Fn(&Value) -> bool) {
    if let Value::Object(members) = object {
        members.retain(|key, value| key != name || !unwanted(value));
    }
}

/// RFC 8785.
pub fn canonical(value: &Value) -> String {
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

/// As Python's `json.dumps` sorts keys and writes numbers. It differs from RFC 8785 only in an extension's `params`.
fn python_json(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(python_json)).join(",")),
        Value::Object(members) => {
            let sorted = BTreeMap::from_iter(members);
            let members = sorted.iter().map(|(name, member)| format!("{}:{}", json!(name), python_json(member)));
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        Value::Number(number) if number.is_f64() => {
            // Rust turns to an exponent where Python does, but Python gives it a sign and two digits.
            let written = format!("{:?}", number.as_f64().unwrap_or_default());
            match written.split_once('e') {
                Some((digits, exponent)) => format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default()),
                None => written,
            }
        }
        other => other.to_string(),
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
