//! Checks on what people type.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// The longest name of anything.
pub const NAME: usize = 200;
const DESCRIPTION: usize = 10_000;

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

/// The name in a patch.
pub fn new_name(typed: Option<String>) -> Result<Option<String>> {
    typed.map(|typed| name("name", &typed, NAME)).transpose()
}

/// It may be empty, which the card's lint then points out.
pub fn description(typed: &str) -> Result<String> {
    paragraphs("description", typed, DESCRIPTION)
}

pub fn number(field: &str, number: i64, allowed: RangeInclusive<i64>) -> Result<i64> {
    if allowed.contains(&number) {
        return Ok(number);
    }
    Err(Error::invalid(field, format!("The {} must be from {} to {}.", label(field), allowed.start(), allowed.end())))
}

fn label(field: &str) -> String {
    field.replace('_', " ")
}
