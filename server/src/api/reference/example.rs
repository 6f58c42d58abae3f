//! A call as a command to copy.

use serde_json::{Value, json};

use super::{
    schema::{choices, is_required, types},
    text,
};
use crate::api::document::{entries, resolve};

pub fn curl(document: &Value, method: &str, path: &str, call: &Value) -> String {
    let verb = if method == "get" { String::new() } else { format!("-X {} ", method.to_uppercase()) };
    let path = path.split('/').map(|step| match step.strip_prefix('{') {
        Some(name) => format!("${}", name.trim_end_matches('}').to_uppercase()),
        None => step.into(),
    });
    let mut lines = vec![
        format!("curl {verb}\"{}{}\"", text(&document["servers"][0]["url"]), path.collect::<Vec<_>>().join("/")),
        "-H \"Authorization: Bearer $TOKEN\"".into(),
    ];
    if let Some((media_type, body)) = entries(&call["requestBody"]["content"]).next() {
        lines.push(format!("-H \"Content-Type: {media_type}\""));
        lines.push(match media_type.as_str() {
            "application/json" => {
                let body = format!("{:#}", value(document, &body["schema"]));
                format!("-d '{}'", body.replace('\'', "'\\''").replace('\n', "\n  "))
            }
            _ => "--data-binary @FILE".into(),
        });
    }
    lines.join(" \\\n  ")
}

/// An object shows its required fields and those with an example, or failing that its first.
fn value(document: &Value, shape: &Value) -> Value {
    if let Some(example) = given(shape) {
        return example.clone();
    }
    let shape = resolve(document, choices(resolve(document, shape)).first().unwrap_or(&shape));
    if let Some(first) = shape["enum"].get(0) {
        return first.clone();
    }
    match types(shape).next() {
        Some("object") => {
            let all = || entries(&shape["properties"]);
            let mut shown: Vec<_> =
                all().filter(|(name, field)| is_required(shape, name) || given(field).is_some()).collect();
            shown.extend(all().take(usize::from(shown.is_empty())));
            shown.into_iter().map(|(name, field)| (name.clone(), value(document, field))).collect()
        }
        Some("array") => json!([value(document, &shape["items"])]),
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(1),
        _ if shape["format"] == "uuid" => json!("<id>"),
        _ => json!("…"),
    }
}

fn given(shape: &Value) -> Option<&Value> {
    shape.get("example").or_else(|| shape["examples"].get(0))
}
