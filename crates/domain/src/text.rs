//! Checks on what people type.

use crate::{Error, Result};

/// A required single line, trimmed.
pub fn name(field: &str, text: &str, most: usize) -> Result<String> {
    let text = paragraphs(field, text, most)?;
    if text.is_empty() {
        return Err(Error::invalid(field, format!("The {} must not be empty.", label(field))));
    }
    if text.contains(char::is_control) {
        return Err(Error::invalid(field, format!("The {} must be one line of plain text.", label(field))));
    }
    Ok(text)
}

/// Optional text of at most `most` characters, trimmed, with `\n` line ends.
pub fn paragraphs(field: &str, text: &str, most: usize) -> Result<String> {
    if text.contains('\0') {
        return Err(Error::invalid(field, format!("The {} must not contain a NUL character.", label(field))));
    }
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n").replace('\r', "\n");
    if text.len() > most && text.chars().count() > most {
        return Err(Error::invalid(field, format!("The {} must be at most {most} characters.", label(field))));
    }
    Ok(text)
}

fn label(field: &str) -> String {
    field.replace('_', " ")
}
