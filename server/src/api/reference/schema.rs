//! JSON schemas, shown as lists of fields.

use serde_json::Value;

use super::{
    html::{code, escape, prose, tag},
    text,
};
use crate::api::document::{entries, items, name_of, resolve};

pub fn article(document: &Value, name: &str, shape: &Value) -> String {
    let content = match choices(shape).as_slice() {
        [_] => fields(document, shape),
        several => {
            let forms = several.iter().map(|form| prose(text(&form["description"])) + &fields(document, form));
            format!("<p>One of:</p><ul class=\"forms\">{}</ul>", forms.map(|form| tag("li", &form)).collect::<String>())
        }
    };
    if is_plain(shape) {
        return String::new();
    }
    let (name, about) = (escape(name), prose(text(&shape["description"])));
    format!("<article id=\"shape-{name}\"><h3>{}</h3>{about}{content}</article>", title(&name))
}

/// The fields of an object, with those of the objects that it is made of.
pub fn fields(document: &Value, shape: &Value) -> String {
    let shape = resolve(document, shape);
    let parts: String = items(&shape["allOf"]).map(|part| fields(document, part)).collect();
    let mut own: Vec<_> = entries(&shape["properties"]).collect();
    own.sort_by_key(|(name, _)| !is_required(shape, name));
    let own = own.into_iter().map(|(name, property)| {
        let about =
            [property].into_iter().chain(choices(property)).map(|form| &form["description"]).find(|d| d.is_string());
        field(document, name, property, about.unwrap_or(&Value::Null), is_required(shape, name))
    });
    parts + &tag("dl", &own.collect::<String>())
}

pub fn field(document: &Value, name: &str, shape: &Value, about: &Value, required: bool) -> String {
    let required = if required { "<span class=\"required\">required</span>" } else { "" };
    let (kind, bounds, about) = (kind(document, shape), bounds(shape), prose(text(about)));
    format!("<div><dt>{}<span>{kind}{bounds}</span>{required}</dt><dd>{about}</dd></div>", code(name))
}

/// A type in a few words. Objects are links to their own articles.
pub fn kind(document: &Value, shape: &Value) -> String {
    if let Some(name) = name_of(shape) {
        return match resolve(document, shape) {
            target if is_plain(target) => kind(document, target),
            _ => format!("<a href=\"#shape-{0}\">{1}</a>", escape(name), title(&escape(name))),
        };
    }
    let words: Vec<_> = if shape["oneOf"].is_array() {
        items(&shape["oneOf"]).map(|form| kind(document, form)).collect()
    } else if shape["enum"].is_array() {
        items(&shape["enum"]).map(|value| code(value.as_str().unwrap_or("null"))).collect()
    } else {
        let word = |name| match (name, text(&shape["format"])) {
            ("array", _) => format!("list of {}", kind(document, &shape["items"])),
            ("string", "uuid") => "id".into(),
            ("string", "date-time") => "time".into(),
            _ => escape(name),
        };
        types(shape).map(word).collect()
    };
    if words.is_empty() { "JSON".into() } else { words.join(" or ") }
}

fn bounds(shape: &Value) -> String {
    match (shape["minimum"].as_f64(), shape["maximum"].as_f64(), shape["maxLength"].as_u64()) {
        (Some(least), Some(most), _) => format!(", {least} to {most}"),
        (.., Some(longest)) => format!(", up to {longest} characters"),
        _ => String::new(),
    }
}

fn title(name: &str) -> String {
    name.replace('_', " of ")
}

/// Ids, times and sets of words are spelled out where they are used.
fn is_plain(shape: &Value) -> bool {
    types(shape).any(|name| name != "object")
}

pub fn types(shape: &Value) -> impl Iterator<Item = &str> {
    items(&shape["type"]).chain([&shape["type"]]).filter_map(Value::as_str)
}

/// The forms that a value can take, null aside.
pub fn choices(shape: &Value) -> Vec<&Value> {
    match shape["oneOf"].is_array() {
        true => items(&shape["oneOf"]).filter(|form| form["type"] != "null").collect(),
        false => vec![shape],
    }
}

pub fn is_required(object: &Value, field: &str) -> bool {
    items(&object["required"]).any(|name| name == field)
}
