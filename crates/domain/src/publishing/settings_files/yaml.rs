//! One YAML file, read with errors that name its line.

use serde::{Serialize, de::DeserializeOwned};
use serde_saphyr::UserMessageFormatter;

use crate::{Error, Result};

/// Above what the longest instructions take.
const LARGEST_MIB: usize = 4;
/// An error may quote the file.
const LONGEST_CAUSE: usize = 500;
const WHOLE_NUMBER: &str = "expected a whole number, without quotes or separators";
const NO_VALUE: &str = "this field has no value; give it one, or remove the line";
/// The parser's words for common slips, and what they mean to someone who edits a file.
const PLAINER: [(&str, &str); 12] = [
    ("invalid i64", WHOLE_NUMBER),
    ("invalid u32", WHOLE_NUMBER),
    ("invalid boolean", "expected true or false, without quotes"),
    ("expected sequence start", "expected a list, as in `[first, second]`, or `[]` for none"),
    ("invalid floating point", "expected a number such as 0.25, without quotes"),
    ("null is not allowed", NO_VALUE),
    ("unknown variant `~`", NO_VALUE),
    ("expected mapping start", "expected fields, each as `name: value` with a plain space after the colon, or `{}`"),
    ("after enum variant value", "an agent has one engine; indent all of its settings beneath its kind"),
    ("mapping values are not allowed", "check the indentation, and put a text that holds `: ` in quotes"),
    ("expected newtype variant", "this engine needs its settings beneath it, as in `model: {connection: …, model: …}`"),
    ("Aliases {", "aliases are not read; spell the value out, or put a text that begins with * in quotes"),
];

#[derive(Serialize)]
pub(super) struct Parsed<T> {
    pub value: T,
    #[serde(skip)]
    pub source: Source,
}

pub(super) struct Source {
    pub path: String,
    text: String,
}

pub(super) fn write(value: &impl Serialize) -> Result<String> {
    serde_saphyr::to_string(value).map_err(Error::internal)
}

/// The error begins with the path.
pub(super) fn read<T: DeserializeOwned>(path: &str, bytes: &[u8]) -> Result<Parsed<T>, String> {
    if bytes.len() > LARGEST_MIB << 20 {
        return Err(format!("{path}: It is over {LARGEST_MIB} MiB."));
    }
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| format!("{path}: It is not UTF-8 text. Save it as UTF-8."))?;
    // Without aliases, nothing reads as more than it spells out.
    let options = serde_saphyr::options! { with_snippet: false, budget: serde_saphyr::budget! { max_aliases: 0 } };
    let value = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|location| format!(":{}", location.line())).unwrap_or_default();
        let cause = error.render_with_formatter(&UserMessageFormatter);
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let cause = PLAINER.iter().find(|(words, _)| cause.contains(words)).map_or(cause, |(_, plainer)| plainer);
        format!("{path}{line}: {}.", &cause[..cause.floor_char_boundary(LONGEST_CAUSE)])
    })?;
    Ok(Parsed { value, source: Source { path: path.into(), text: text.into() } })
}

impl Source {
    /// `message` after the path, and after the line of `field` if just one has that key.
    pub fn fault(&self, field: &str, message: &str) -> String {
        let key = format!("{}:", field.rsplit('.').next().unwrap_or(field));
        let lines = self.text.trim_start_matches('\u{feff}').lines().zip(1..);
        match Vec::from_iter(lines.filter(|(line, _)| line.trim_start().starts_with(&key)))[..] {
            [(_, number)] => format!("{}:{number}: {message}", self.path),
            _ => format!("{}: {message}", self.path),
        }
    }

    /// A rule's refusal of one of the file's values. Any other error stays as it is.
    pub fn blame(&self, error: Error) -> Error {
        match &error.field {
            Some(field) => Error::invalid("files", self.fault(field, &error.message)),
            None => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{super::format::AgentFile, *};
    use crate::base::text;

    const AWKWARD: &str = "(?s)(null|~|yes|007|1e3|---|\\.\\.\\.|[-:#'\"|>&*!%@`{\\[\\\\]| |  |\n|\n\n|\t|\u{85}|\u{2028}|\u{feff}|.|some words ){0,40}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_stored_text_comes_back_from_its_file(typed in AWKWARD) {
            let stored = text::description(&typed.replace('\0', "")).unwrap();
            let file = AgentFile { description: stored.clone(), skills: [stored].into(), ..AgentFile::default() };

            let written = write(&file).unwrap();

            prop_assert_eq!(read("a.yaml", written.as_bytes()).map(|parsed| parsed.value), Ok(file), "{}", written);
        }
    }
}
