//! Printing strangers' text. Raw, an escape sequence in a card or an answer could redraw the terminal.

use std::io::{self, Write};

/// For prose, which keeps its lines and tabs.
pub fn text(raw: &str) -> String {
    escape(&raw.replace("\r\n", "\n"), &['\n', '\t'])
}

/// For a value within a line of ours, which must not be able to forge the next one.
pub fn line(raw: impl ToString) -> String {
    escape(&raw.to_string().replace("\r\n", " ").replace(['\n', '\t'], " "), &[])
}

/// Indented JSON. The escapes are JSON's own, so the values stay the same.
pub fn json(value: &serde_json::Value) -> String {
    escape(&format!("{value:#}\n"), &['\n'])
}

/// Ends the program quietly if nobody reads on, as after `| head`.
pub fn print(safe: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(safe.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(super::COULD_NOT_RUN.into()),
        written => written,
    }
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn escape(raw: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(raw.len());
    for character in raw.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || character.is_control() && !kept.contains(&character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}
