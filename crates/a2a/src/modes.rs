//! Matching media types against the input and output modes that a card or a caller lists.

use crate::wire::model::{Content, Part};

pub const TEXT: &str = "text/plain";
pub const JSON: &str = "application/json";

/// The media type by which a part is judged. A text part counts as text, whichever kind it names, and data as JSON.
pub fn of_part(part: &Part) -> &str {
    match part.content {
        Content::Text(_) => TEXT,
        Content::Data(_) => JSON,
        Content::Url(_) | Content::Raw(_) => part.media_type.as_deref().unwrap_or("application/octet-stream"),
    }
}

/// Whether one of `modes` covers `media_type`. No modes at all cover everything.
pub fn admit(modes: &[String], media_type: &str) -> bool {
    let given = essence(media_type);
    modes.is_empty() || modes.iter().any(|mode| covers(&essence(mode), &given))
}

/// Whether something can be in both lists.
pub fn overlap(these: &[String], those: &[String]) -> bool {
    these.is_empty() || these.iter().any(|mode| admit(those, mode)) || those.iter().any(|mode| admit(these, mode))
}

/// Without parameters, in lower case, and with the short forms of early clients written out.
fn essence(media_type: &str) -> String {
    match media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase() {
        short if short == "text" => TEXT.into(),
        short if short == "*" => "*/*".into(),
        essence => essence,
    }
}

/// Plain text is also any other kind of text, and JSON any kind of JSON.
fn covers(mode: &str, given: &str) -> bool {
    mode == given
        || mode == "*/*"
        || mode.strip_suffix('*').is_some_and(|family| given.starts_with(family))
        || (given == TEXT && mode.starts_with("text/"))
        || (given == JSON && mode.ends_with("+json"))
}
