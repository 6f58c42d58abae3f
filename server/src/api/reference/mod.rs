//! The API's reference page, made from the OpenAPI document. It has no script and loads nothing.

mod example;
mod html;
mod schema;

use html::{code, escape, prose, tag};
use serde_json::Value;

use super::document::{self, entries, items};

pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub fn page(document: &Value) -> String {
    let (mut contents, mut sections) = (String::new(), String::new());
    for section in items(&document["tags"]) {
        let name = escape(text(&section["name"]));
        let (mut links, mut articles) = (String::new(), String::new());
        for (method, path, call) in
            document::operations(document).filter(|(.., call)| call["tags"][0] == section["name"])
        {
            links += &format!("<li><a href=\"#{}\">{}{}</a></li>", anchor(call), badge(method), title(call));
            articles += &operation(document, method, path, call);
        }
        contents += &format!("<details><summary>{name}</summary><ul>{links}</ul></details>");
        sections += &format!("<section><h2>{name}</h2>{}{articles}</section>", prose(text(&section["description"])));
    }
    let mut shapes: Vec<_> = entries(&document["components"]["schemas"]).collect();
    shapes.sort_by_key(|(name, _)| *name);
    let shapes: String = shapes.into_iter().map(|(name, shape)| schema::article(document, name, shape)).collect();
    format!(
        include_str!("page.html"),
        title = escape(text(&document["info"]["title"])),
        version = escape(text(&document["info"]["version"])),
        about = prose(text(&document["info"]["description"])),
        style = include_str!("page.css"),
        contents = contents,
        sections = sections,
        shapes = shapes,
    )
}

fn operation(document: &Value, method: &str, path: &str, call: &Value) -> String {
    let mut details = prose(text(&call["description"]));
    let query = document::inputs(call, "query").map(|input| {
        schema::field(
            document,
            text(&input["name"]),
            &input["schema"],
            &input["description"],
            input["required"] == true,
        )
    });
    details += &part("Query", &tag("dl", &query.collect::<String>()));
    for (media_type, body) in entries(&call["requestBody"]["content"]) {
        details += &match media_type.as_str() {
            "application/json" => part("Body", &schema::fields(document, &body["schema"])),
            _ => part("Body", &tag("p", &format!("The bytes of a file, as {}.", code(media_type)))),
        };
    }
    let (successes, refusals): (Vec<_>, Vec<_>) =
        entries(&call["responses"]).partition(|(status, _)| status.as_str() < "400");
    let replies = |replies: Vec<(&String, &Value)>| -> String {
        replies.into_iter().map(|(status, response)| reply(document, status, response)).collect()
    };
    details += &part("Reply", &replies(successes));
    details += &format!("<details><summary>Refusals</summary>{}</details>", replies(refusals));
    format!(
        "<article id=\"{id}\"><h3><a href=\"#{id}\">{}</a></h3><p class=\"address\">{}{}</p>\
         <div class=\"columns\"><div>{details}</div><pre tabindex=\"0\">{}</pre></div></article>",
        title(call),
        badge(method),
        code(path),
        escape(&example::curl(document, method, path, call)),
        id = anchor(call),
    )
}

fn reply(document: &Value, status: &str, response: &Value) -> String {
    let is_success = status < "400";
    let bodies = entries(&response["content"]).filter(|_| is_success).map(|(media_type, body)| match &**media_type {
        "application/json" => schema::kind(document, &body["schema"]),
        _ => code(media_type),
    });
    let (meaning, bodies) = (html::inline(text(&response["description"])), bodies.collect::<Vec<_>>().join(" or "));
    let class = if is_success { "good" } else { "bad" };
    format!("<p class=\"reply\"><b class=\"{class}\">{}</b><span>{meaning} {bodies}</span></p>", escape(status))
}

/// Nothing if there is nothing to show.
fn part(heading: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { tag("h4", heading) + content }
}

fn badge(method: &str) -> String {
    format!("<span class=\"method {method}\">{}</span>", method.to_uppercase())
}

fn title(call: &Value) -> String {
    html::inline(text(&call["summary"]).trim_end_matches('.'))
}

fn anchor(call: &Value) -> String {
    escape(text(&call["operationId"]))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
