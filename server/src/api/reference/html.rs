//! Text as HTML. The document's descriptions use paragraphs and backticks, and no other Markdown.

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Nothing if `html` is empty.
pub fn tag(name: &str, html: &str) -> String {
    if html.is_empty() { String::new() } else { format!("<{name}>{html}</{name}>") }
}

pub fn code(text: &str) -> String {
    tag("code", &escape(text))
}

pub fn inline(text: &str) -> String {
    text.split('`').enumerate().map(|(index, piece)| if index % 2 == 1 { code(piece) } else { escape(piece) }).collect()
}

pub fn prose(text: &str) -> String {
    text.split("\n\n").map(|paragraph| tag("p", &inline(paragraph))).collect()
}
