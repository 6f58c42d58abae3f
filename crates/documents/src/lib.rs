//! Files as text that an agent can answer from.
//!
//! Markdown and plain text stay as they are. Each other format has a reader that makes blocks of it, and one writer
//! makes Markdown of those, with the document's title first.

mod format;
mod html;
mod limits;
mod markdown;
mod pdf;
mod spreadsheet;
mod text;
mod unreadable;
mod word;

use std::panic;

pub use format::{Format, stem};
pub use html::Element;
pub use limits::{Deadline, LARGEST_FILE};
pub use text::is_draft;
pub use unreadable::Unreadable;

#[derive(Clone, Debug, PartialEq)]
pub struct Converted {
    pub text: String,
    /// What the text lacks, such as a PDF's scanned pages.
    pub warning: Option<String>,
}

/// It blocks, and gives up soon after `deadline`. `path` gives the title of a document that has none.
pub fn convert(format: Format, path: &str, bytes: &[u8], deadline: Deadline) -> Result<Converted, Unreadable> {
    if bytes.len() > LARGEST_FILE {
        return Err(Unreadable::TooLarge);
    }
    // A parser that fails on one file must not take the others with it.
    match panic::catch_unwind(|| read(format, path, bytes, deadline)).unwrap_or(Err(Unreadable::Broken)) {
        Err(Unreadable::Encoding(_)) if Format::of(path) == Ok(Format::Csv) => Err(Unreadable::CsvEncoding),
        converted => converted,
    }
}

fn read(format: Format, path: &str, bytes: &[u8], deadline: Deadline) -> Result<Converted, Unreadable> {
    let mut document = match format {
        Format::Text => return Ok(Converted { text: text::read(path, bytes)?, warning: None }),
        Format::Html => html::read(bytes, deadline)?,
        Format::Csv => spreadsheet::read(bytes, deadline)?,
        Format::Pdf => pdf::read(bytes, deadline)?,
        Format::Word => word::read(bytes, deadline)?,
    };
    let warning = document.warning.take();
    Ok(Converted { text: document.write(stem(path))?, warning })
}
