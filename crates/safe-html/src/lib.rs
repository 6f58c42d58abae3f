//! HTML made of what a model or a stranger may have written, for the cabinet and the website's chat alike.

mod markdown;
mod parser;

pub use markdown::from_markdown;
pub use parser::parser;

/// For an element's content, or an attribute in double quotes.
pub fn from_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
