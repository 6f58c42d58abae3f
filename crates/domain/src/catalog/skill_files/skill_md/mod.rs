//! The SKILL.md format: YAML front matter, then Markdown.
//!
//! The front matter is read a field at a time. So one field that is not quite YAML spoils no other, and those that
//! Doorplate has no use for are written back as they came.

mod field;
mod metadata;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize, de::IgnoredAny};

use self::{
    field::{Field, after_key, fields, plain_text, value_of, written},
    metadata::OwnKeys,
};

const LONGEST_FRONT_MATTER: usize = 64 * 1024;
const MOST_FIELDS: usize = 100;
const OTHER_KNOWN_FIELDS: [&str; 3] = ["license", "compatibility", "allowed-tools"];
const LONGEST_DESCRIPTION: usize = 1_024;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SkillMd {
    pub name: String,
    /// The name that people see, where it is not `name`.
    pub title: Option<String>,
    pub description: String,
    pub deprecated: bool,
    pub published_url: Option<String>,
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
    let text = plain_lines(text);
    let (front_matter, body) = divide(&text)?;
    let fields = fields(front_matter);
    if front_matter.len() > LONGEST_FRONT_MATTER || fields.len() > MOST_FIELDS {
        return Err(format!("Its front matter is over {} KiB or {MOST_FIELDS} fields.", LONGEST_FRONT_MATTER >> 10));
    }

    let (mut skill, mut warnings) = (SkillMd { body: body.trim().into(), ..SkillMd::default() }, Vec::new());
    let mut own = OwnKeys::default();
    for (position, field) in fields.iter().enumerate() {
        if fields[position + 1..].iter().any(|later| later.key == field.key) {
            warnings.push(format!("`{}` is given more than once, and the last one counts.", field.key));
        } else if let Some(found) = skill.take(field, &mut warnings)? {
            own = found;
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
    skill.take_own(own, &mut warnings);
    Ok((skill, warnings))
}

/// Without a byte-order mark, and with `\n` line ends.
fn plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

impl SkillMd {
    pub fn write(&self) -> Result<String, String> {
        let description = self.fitted(&self.description);
        let own = OwnKeys {
            title: self.title.clone(),
            deprecated: self.deprecated.then(|| "true".into()),
            description: (description != self.description).then(|| self.description.clone()),
            published_url: self.published_url.clone(),
        };
        let mut front_matter = written("name", &self.name)? + &written("description", &description)?;
        let mut own = Some(own).filter(|own| *own != OwnKeys::default());
        for field in fields(&self.extras) {
            match own.take_if(|_| field.key == "metadata") {
                Some(own) => front_matter += &own.add_to(Some(field.source))?,
                None => front_matter += field.source,
            }
        }
        if let Some(own) = own {
            front_matter += &own.add_to(None)?;
        }
        Ok(format!("---\n{front_matter}---\n\n{}\n", self.body))
    }

    /// Whether its other fields are these, or what an export makes of these.
    pub fn has_extras(&self, extras: String) -> bool {
        self.extras == extras || Self { extras, ..self.clone() }.write() == self.write()
    }

    /// A description as the format allows it: not empty, and not too long.
    fn fitted(&self, description: &str) -> String {
        match description.chars().count() {
            0 => self.title.as_ref().unwrap_or(&self.name).trim().into(),
            1..=LONGEST_DESCRIPTION => description.into(),
            _ => String::from_iter(description.chars().take(LONGEST_DESCRIPTION - 1)) + "…",
        }
    }

    /// Returns Doorplate's own keys, if the field has any.
    fn take(&mut self, Field { key, source }: &Field, warnings: &mut Vec<String>) -> Result<Option<OwnKeys>, String> {
        match key.as_str() {
            "name" => self.name = text_of(key, source, warnings),
            "description" => self.description = text_of(key, source, warnings),
            "metadata" if metadata::has_own_keys(source) => {
                let (own, rest) = OwnKeys::take_from(source)?;
                self.extras += &rest;
                return Ok(Some(own));
            }
            "metadata" if metadata::keys_in(source).is_some() => self.extras += source,
            "metadata" if plain_text(source).is_empty() => {}
            "metadata" => {
                self.extras += &metadata::as_map(source);
                warnings.push("`metadata` is not a YAML map, so it is kept as plain text.".into());
            }
            key => {
                if value_of::<IgnoredAny>(source).is_some() {
                    self.extras += source;
                } else {
                    self.extras += &written(key, &plain_text(source))?;
                    warnings.push(not_yaml(key));
                }
                if !OTHER_KNOWN_FIELDS.contains(&key) {
                    warnings.push(format!("`{key}` is not a field of the format. It is kept for export only."));
                } else if key == "allowed-tools" {
                    warnings.push("`allowed-tools` has no effect, since nothing in a skill is run.".into());
                }
            }
        }
        Ok(None)
    }

    fn take_own(&mut self, own: OwnKeys, warnings: &mut Vec<String>) {
        (self.title, self.published_url) = (own.title, own.published_url);
        self.deprecated = own.deprecated.is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        match own.description.as_deref().map(str::trim) {
            Some(whole) if self.fitted(whole) == self.description => self.description = whole.into(),
            Some("") | None => {}
            Some(_) => warnings.push(
                "`description` no longer agrees with `doorplate-description` in `metadata`, which is left out.".into(),
            ),
        }
    }

    fn departures(&self, folder: Option<&str>) -> impl Iterator<Item = String> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
        let is_well_named = self.name.chars().count() <= 64 && self.name.split('-').all(is_word);
        let departures = [
            (!is_well_named, "The format wants a `name` of at most 64 lower-case letters, digits and single hyphens."),
            (folder.is_some_and(|folder| folder != self.name), "Its `name` differs from its folder's."),
            (
                self.description.chars().count() > LONGEST_DESCRIPTION,
                "The format wants a `description` of at most 1024 characters.",
            ),
        ];
        departures.into_iter().filter(|(applies, _)| *applies).map(|(_, departure)| departure.into())
    }
}

/// The text of `name` or `description`. People write these unquoted, and mean every word of them.
fn text_of(key: &str, source: &str, warnings: &mut Vec<String>) -> String {
    let typed = plain_text(source);
    let Some(read) = value_of::<Option<String>>(source) else {
        warnings.push(not_yaml(key));
        return typed;
    };
    let read = read.unwrap_or_default().trim().to_owned();
    let is_delimited = after_key(source).trim_start().starts_with(['"', '\'', '|', '>']);
    // A name is one word, so what follows it is a comment.
    let meant = if key == "name" { typed.split(" # ").next().unwrap_or_default() } else { &typed };
    if is_delimited || matches!(meant, "~" | "null") || read.split_whitespace().eq(meant.split_whitespace()) {
        return read;
    }
    warnings.push(format!(
        "YAML would drop a part of `{key}`, such as all after a `#`, so it was read as plain text. Put it in quotes."
    ));
    typed
}

fn not_yaml(key: &str) -> String {
    format!("`{key}` is not valid YAML there, so it was read as plain text.")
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
