//! Doorplate's own keys in `metadata`, for what the format has no field for.
//!
//! They are put into the field's text and taken out of it. Parsing the field and writing it again would respell the
//! other values, and turn `version: 1.10` into `1.1`.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};

use super::field::{after_key, key_of, plain_text, quoted, value_of, written};

const KEYS: [&str; 4] = ["doorplate-title", "doorplate-deprecated", "doorplate-description", "doorplate-published-url"];

#[derive(Debug, Default, PartialEq, Deserialize)]
pub(super) struct OwnKeys {
    #[serde(rename = "doorplate-title")]
    pub title: Option<String>,
    #[serde(rename = "doorplate-deprecated")]
    pub deprecated: Option<String>,
    /// The description, where `description` cannot hold it.
    #[serde(rename = "doorplate-description")]
    pub description: Option<String>,
    #[serde(rename = "doorplate-published-url")]
    pub published_url: Option<String>,
}

impl OwnKeys {
    /// Our keys in a `metadata` field, and that field without them. It is empty if nothing else was in it.
    pub fn take_from(source: &str) -> Result<(Self, String), String> {
        let own: Self = value_of(source).ok_or("A `doorplate-` key of its `metadata` is not text.")?;
        let others = keys_in(source).unwrap_or_default().into_iter().filter(|key| !KEYS.contains(&key.as_str()));
        let others = Vec::from_iter(others);
        let rest = match () {
            () if others.is_empty() => String::new(),
            () if is_inline(source) => source.replacen(&own.inline(), "", 1),
            () => without_own_lines(source),
        };
        let is_exact = others.is_empty() || keys_in(&rest) == Some(others);
        Ok((own, if is_exact { rest } else { as_block(source) }))
    }

    /// The `metadata` field with our keys first. `source` is that field without them, if there is one.
    pub fn add_to(&self, source: Option<&str>) -> Result<String, String> {
        let source = match source {
            Some(source) if keys_in(source).is_some() => source.to_owned(),
            Some(source) if !plain_text(source).is_empty() => as_map(source),
            _ => "metadata:\n".to_owned(),
        };
        let exact = match is_inline(&source) {
            true => source.replacen('{', &format!("{{{}", self.inline()), 1),
            false => self.add_lines(&source)?,
        };
        if value_of::<Self>(&exact).as_ref() == Some(self) { Ok(exact) } else { self.add_lines(&as_block(&source)) }
    }

    fn entries(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let values = [&self.title, &self.deprecated, &self.description, &self.published_url];
        KEYS.into_iter().zip(values).filter_map(|(key, value)| Some((key, value.as_deref()?)))
    }

    fn inline(&self) -> String {
        self.entries().map(|(key, value)| format!("{key}: {}, ", quoted(value))).collect()
    }

    fn add_lines(&self, source: &str) -> Result<String, String> {
        let (head, rest) = source.split_once('\n').unwrap_or((source, ""));
        let entries = self.entries().map(|(key, value)| written(key, value)).collect::<Result<String, _>>()?;
        let indent = indent_of(rest);
        let lines = String::from_iter(entries.split_inclusive('\n').map(|line| format!("{indent}{line}")));
        Ok(format!("{head}\n{lines}{rest}"))
    }
}

/// None unless the field is a map.
pub(super) fn keys_in(source: &str) -> Option<Vec<String>> {
    value_of::<Option<BTreeMap<String, IgnoredAny>>>(source).flatten().map(|map| map.into_keys().collect())
}

pub(super) fn has_own_keys(source: &str) -> bool {
    keys_in(source).is_some_and(|keys| keys.iter().any(|key| KEYS.contains(&key.as_str())))
}

/// A `metadata` that is no map, as a map that holds its text.
pub(super) fn as_map(source: &str) -> String {
    format!("metadata:\n  text: {}\n", quoted(&plain_text(source)))
}

fn is_inline(source: &str) -> bool {
    after_key(source).trim_start().starts_with('{')
}

/// That of the first entry.
fn indent_of(entries: &str) -> &str {
    let first = entries.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    first.map_or("  ", |line| &line[..line.len() - line.trim_start_matches(' ').len()])
}

fn without_own_lines(source: &str) -> String {
    let (head, rest) = source.split_once('\n').unwrap_or((source, ""));
    let (indent, mut is_own) = (indent_of(rest), false);
    let kept = rest.split_inclusive('\n').filter(|line| {
        let inside = line.strip_prefix(indent).unwrap_or(line);
        if !inside.starts_with([' ', '\t', '\n']) {
            is_own = KEYS.contains(&key_of(inside));
        }
        !is_own
    });
    format!("{head}\n{}", String::from_iter(kept))
}

/// The other keys, one a line, for a map that is laid out in some further way. Its texts and numbers keep their
/// spelling unless it nests.
fn as_block(source: &str) -> String {
    let texts = value_of::<BTreeMap<String, String>>(source);
    let texts = texts.map(|texts| Map::from_iter(texts.into_iter().map(|(key, text)| (key, Value::from(text)))));
    let entries = texts.or_else(|| value_of(source)).unwrap_or_default();
    let lines = entries.iter().filter(|(key, _)| !KEYS.contains(&key.as_str())).map(|(key, value)| {
        format!("  {}: {}\n", quoted(key), value.as_str().map_or_else(|| value.to_string(), quoted))
    });
    format!("metadata:\n{}", String::from_iter(lines))
}
