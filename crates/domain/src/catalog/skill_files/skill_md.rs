//! The SKILL.md format: YAML front matter, then Markdown.
//!
//! The front matter is read a field at a time. So one field that is not quite YAML spoils no other, and those that
//! Doorplate has no use for are written back as they came.

use std::collections::BTreeMap;

use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Map, Value};

const LONGEST_FRONT_MATTER: usize = 64 * 1024;
const MOST_FIELDS: usize = 100;
const OTHER_KNOWN_FIELDS: [&str; 4] = ["license", "compatibility", "metadata", "allowed-tools"];
/// Keys of `metadata`, for what the format has no field for.
const TITLE: &str = "doorplate-title";
const DEPRECATED: &str = "doorplate-deprecated";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct SkillMd {
    pub name: String,
    /// The name that people see, where it is not `name`.
    pub title: Option<String>,
    pub description: String,
    pub deprecated: bool,
    /// The other fields, as YAML.
    pub extras: String,
    pub body: String,
}

/// The skill with its departures from the format, or why it is none. `folder` is the name of the folder it lies in.
pub(super) fn read(bytes: &[u8], folder: Option<&str>) -> Result<(SkillMd, Vec<String>), String> {
    let text = str::from_utf8(bytes).map_err(|_| "It is not UTF-8 text. Save it as UTF-8.")?;
    if text.contains('\0') {
        return Err("It holds a NUL character. Save it as UTF-8 text.".into());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (front_matter, body) = divide(&text)?;
    let fields = fields(front_matter);
    if front_matter.len() > LONGEST_FRONT_MATTER || fields.len() > MOST_FIELDS {
        return Err(format!("Its front matter is over {} KiB or {MOST_FIELDS} fields.", LONGEST_FRONT_MATTER >> 10));
    }

    let (mut skill, mut warnings) = (SkillMd { body: body.trim().into(), ..SkillMd::default() }, Vec::new());
    for (position, field) in fields.iter().enumerate() {
        if fields[position + 1..].iter().any(|later| later.key == field.key) {
            warnings.push(format!("`{}` is given more than once, and the last one counts.", field.key));
        } else {
            skill.take(field, &mut warnings)?;
        }
    }
    if skill.name.is_empty() {
        skill.name = folder.ok_or("Its front matter has no `name`.")?.into();
        warnings.push("It has no `name`, so it is named after its folder.".into());
    }
    if skill.description.is_empty() {
        return Err("Its front matter has no `description`.".into());
    }
    warnings.extend(skill.departures(folder));
    Ok((skill, warnings))
}

impl SkillMd {
    pub fn write(&self) -> Result<String, String> {
        let mut front_matter = yaml("name", &self.name)? + &yaml("description", &self.description)?;
        let mut own = Map::new();
        own.extend(self.title.iter().map(|title| (TITLE.into(), title.as_str().into())));
        own.extend(self.deprecated.then(|| (DEPRECATED.into(), "true".into())));
        for field in fields(&self.extras) {
            if field.key == "metadata" && !own.is_empty() {
                own.extend(field.value::<Map<String, Value>>().unwrap_or_default());
            } else {
                front_matter.push_str(field.source);
            }
        }
        if !own.is_empty() {
            front_matter += &yaml("metadata", &own)?;
        }
        Ok(format!("---\n{front_matter}---\n\n{}\n", self.body))
    }

    fn take(&mut self, field: &Field, warnings: &mut Vec<String>) -> Result<(), String> {
        let mut as_text = || {
            warnings.push(format!("`{}` is not valid YAML there, so it was read as plain text.", field.key));
            field.plain_text()
        };
        match field.key.as_str() {
            key @ ("name" | "description") => {
                let text = field.value::<Option<String>>().map_or_else(as_text, Option::unwrap_or_default);
                *(if key == "name" { &mut self.name } else { &mut self.description }) = text.trim().into();
            }
            "metadata" if field.source.contains(TITLE) || field.source.contains(DEPRECATED) => {
                let mut metadata: Map<String, Value> = field.value().ok_or("Its `metadata` is not a YAML map.")?;
                self.title = metadata.shift_remove(TITLE).and_then(|title| title.as_str().map(Into::into));
                self.deprecated = metadata.shift_remove(DEPRECATED).is_some_and(|flag| flag == "true" || flag == true);
                if !metadata.is_empty() {
                    self.extras += &yaml("metadata", &metadata)?;
                }
            }
            key => {
                match field.value::<IgnoredAny>() {
                    Some(_) => self.extras.push_str(field.source),
                    None => self.extras += &yaml(key, &as_text())?,
                }
                if !OTHER_KNOWN_FIELDS.contains(&key) {
                    warnings.push(format!("`{key}` is not a field of the format. It is kept for export only."));
                } else if key == "allowed-tools" {
                    warnings.push("`allowed-tools` has no effect, since nothing in a skill is run.".into());
                }
            }
        }
        Ok(())
    }

    fn departures(&self, folder: Option<&str>) -> impl Iterator<Item = String> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
        let is_well_named = self.name.chars().count() <= 64 && self.name.split('-').all(is_word);
        let departures = [
            (!is_well_named, "The format wants a `name` of at most 64 lower-case letters, digits and single hyphens."),
            (folder.is_some_and(|folder| folder != self.name), "Its `name` differs from its folder's."),
            (self.description.chars().count() > 1_024, "The format wants a `description` of at most 1024 characters."),
        ];
        departures.into_iter().filter(|(applies, _)| *applies).map(|(_, departure)| departure.into())
    }
}

fn divide(text: &str) -> Result<(&str, &str), &'static str> {
    let is_fence = |line: &str| line.trim_end().len() >= 3 && line.trim_end().bytes().all(|byte| byte == b'-');
    let opening = text.trim_start().split_once('\n').filter(|(first, _)| is_fence(first));
    let (_, rest) =
        opening.ok_or("It does not begin with front matter: a line `---`, then `name` and `description`.")?;
    let mut start = 0;
    for line in rest.split_inclusive('\n') {
        if is_fence(line) || line.trim_end() == "..." {
            return Ok((&rest[..start], &rest[start + line.len()..]));
        }
        start += line.len();
    }
    Err("Its front matter is not closed by a line `---`.")
}

/// A line that begins with a key, and the lines up to the next such one.
struct Field<'a> {
    /// In lower case.
    key: String,
    source: &'a str,
}

fn fields(front_matter: &str) -> Vec<Field<'_>> {
    let mut starts = Vec::new();
    let mut start = 0;
    for line in front_matter.split_inclusive('\n') {
        let key = line.split_once(':').map_or("", |(key, _)| key.trim_end().trim_matches(['"', '\'']));
        if !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.')) {
            starts.push((key.to_lowercase(), start));
        }
        start += line.len();
    }
    let ends: Vec<usize> = starts.iter().skip(1).map(|(_, start)| *start).chain([front_matter.len()]).collect();
    starts.into_iter().zip(ends).map(|((key, start), end)| Field { key, source: &front_matter[start..end] }).collect()
}

impl Field<'_> {
    fn value<T: DeserializeOwned>(&self) -> Option<T> {
        // Without aliases, nothing reads as more than it spells out.
        let options =
            serde_saphyr::options! { strict_booleans: true, budget: serde_saphyr::budget! { max_aliases: 0 } };
        let field: BTreeMap<String, T> = serde_saphyr::from_str_with_options(self.source, options).ok()?;
        (field.len() == 1).then(|| field.into_values().next()).flatten()
    }

    fn plain_text(&self) -> String {
        let value = self.source.split_once(':').map_or("", |(_, value)| value);
        let mut words = value.split_whitespace().peekable();
        words.next_if(|first| matches!(*first, "|" | "|-" | ">" | ">-"));
        words.collect::<Vec<_>>().join(" ")
    }
}

fn yaml(key: &str, value: &impl Serialize) -> Result<String, String> {
    serde_saphyr::to_string(&BTreeMap::from([(key, value)]))
        .map_err(|cause| format!("`{key}` cannot be written: {cause}."))
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    const CLEAN: &str = "---\nname: hours\ndescription: When we are open.\n---\n# Hours\n\nNine to five.\n";

    fn skill(text: &str) -> SkillMd {
        read(text.as_bytes(), None).unwrap().0
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        for text in [
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            format!("\u{feff}\n\n{CLEAN}\n\n"),
            CLEAN.replace("---\n", "---  \n\n"),
            CLEAN.replace("name:", "# A comment: ignored\nName:"),
            CLEAN.replace("name: ", "name:"),
            CLEAN.replace("description: When we ", "description: >\n  When we\n  "),
            CLEAN.replace("description: When we ", "description: >\n\tWhen we\n\t"),
            CLEAN.replace("name: hours", "name: other\n\"name\": 'hours'"),
        ] {
            assert_eq!(skill(&text), skill(CLEAN), "{text:?}");
        }
    }

    #[test]
    fn an_unquoted_colon_is_read_as_text_with_a_warning() {
        let (skill, warnings) =
            read(b"---\nname: 2024\ndescription: Use when: it rains\n  or snows\n---", None).unwrap();
        assert_eq!((skill.name.as_str(), skill.description.as_str()), ("2024", "Use when: it rains or snows"));
        assert_eq!(warnings, ["`description` is not valid YAML there, so it was read as plain text."]);
    }

    #[test]
    fn fields_of_no_use_here_are_written_back_as_they_came() {
        let extras = "version: 1.10\nallowed-tools:\n- Read\nmetadata: {owner: sales}\n";
        let written = skill(&CLEAN.replace("---\n#", &format!("{extras}---\n#"))).write().unwrap();
        assert!(written.contains(extras), "{written}");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_written_reads_back_the_same(
            name in "[a-z0-9]{1,4}(-[a-z0-9]{1,4})?|true|null|no|1e3",
            title in proptest::option::of("[a-zA-Z0-9:#'\"{*&!é字 ]{1,9}"),
            description in "(---|\\.\\.\\.|name: |\n| |\t|[a-z:#'\"|>\\\\字\u{85}\u{2028}]|a long run of words ){0,20}",
            deprecated: bool,
            extras in "(license: MIT\n)?(metadata:\n  owner: sales\n)?",
            body in "(---|name: x|\n|#| |a){0,12}",
        ) {
            prop_assume!(!description.trim().is_empty());
            let (description, body) = (description.trim().into(), body.trim().into());
            let original = SkillMd { name, title, description, deprecated, extras, body };
            prop_assert_eq!(skill(&original.write().unwrap()), original);
        }

        #[test]
        fn whatever_is_accepted_can_be_written_and_read_again(
            noise in "(metadata:|x:|y: |\n|\n  |\n- |\\[|\\]|\\{|&a |\\*a|\"|'|\\||!|%|#|字|\t|\r){0,16}",
        ) {
            let text = format!("---\n{noise}\nname: hours\ndescription: Open.\n---\nBody");
            let first = skill(&text);
            prop_assert_eq!((first.name.as_str(), first.description.as_str()), ("hours", "Open."));
            prop_assert_eq!(skill(&first.write().unwrap()), first);
        }
    }
}
