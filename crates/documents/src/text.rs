use encoding_rs::Encoding;

use crate::{Unreadable, limits::LONGEST_TEXT};

pub(crate) fn read(path: &str, bytes: &[u8]) -> Result<String, Unreadable> {
    let text = decode(bytes, encoding_rs::UTF_8)?;
    let is_markdown = [".md", ".markdown", ".mdx"].iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
    if is_markdown && is_draft(&text) { Err(Unreadable::Draft) } else { Ok(text) }
}

/// Whether the front matter of some Markdown, in YAML or TOML, keeps it off its site.
pub fn is_draft(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').trim_start().lines().map(str::trim_end);
    let Some(fence @ ("---" | "+++")) = lines.next() else { return false };
    let says_draft = |(key, value): (&str, &str)| {
        let value = value.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        let says = |name, flag| key.trim_end().eq_ignore_ascii_case(name) && value.eq_ignore_ascii_case(flag);
        says("draft", "true") || says("published", "false") || says("published", "no")
    };
    // Without a closing fence the first was a rule.
    let Some(length) = lines.clone().position(|line| line == fence) else { return false };
    lines.take(length).filter_map(|line| line.split_once([':', '='])).any(says_draft)
}

/// With `\n` line ends. A byte-order mark overrides `encoding`.
pub(crate) fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Unreadable> {
    if bytes.len() > LONGEST_TEXT {
        return Err(Unreadable::TooLarge);
    }
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    if is_malformed {
        return Err(Unreadable::Encoding(encoding.name()));
    }
    if text.contains('\0') {
        return Err(Unreadable::Nul);
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
