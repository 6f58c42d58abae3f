//! What a file's path says about how it is imported, and the path under which it is exported.

use documents::{Format, Unreadable};

/// `prices.pdf.doorplate.md` in an export is the text that is stored under `prices.pdf`.
const STORED_TEXT: &str = ".doorplate.md";
/// Beside a SKILL.md these are kept as they are. Among documents, the first is converted and the others are settings.
const DATA_ENDINGS: [&str; 6] = ["csv", "json", "yaml", "yml", "toml", "xml"];

/// Where a file lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Among {
    Documents,
    SkillFiles,
}

/// The path to store the file under, and its format.
pub(super) fn imported(path: &str, among: Among) -> Result<(&str, Format), Unreadable> {
    if let Some(stored) = path.strip_suffix(STORED_TEXT) {
        return Ok((stored, Format::Text));
    }
    if among == Among::Documents {
        return Ok((path, Format::of(path)?));
    }
    let lower = path.to_lowercase();
    let is_data = lower.rsplit_once('.').map_or(lower == "license", |(_, ending)| DATA_ENDINGS.contains(&ending));
    let format = if is_data { Format::Text } else { Format::of(path)? };
    // A skill's assets are templates for its output, and nothing to answer from.
    let is_template = format != Format::Text && lower.starts_with("assets/");
    if lower == "skill.md" || lower.starts_with("scripts/") || is_template {
        return Err(Unreadable::NoDocument);
    }
    Ok((path, format))
}

/// The path that a file is stored under.
pub(super) fn stored(path: &str) -> &str {
    path.strip_suffix(STORED_TEXT).unwrap_or(path)
}

/// A file that would not come back from an export as it is stored gets an ending that says so.
pub(super) fn exported(path: &str, text: &str) -> String {
    // A CSV beside a SKILL.md was kept as it came, and any other begins with its title.
    let is_converted = Format::of(path) == Ok(Format::Csv) && text.starts_with("# ");
    let comes_back = imported(path, Among::SkillFiles) == Ok((path, Format::Text)) && !is_skill_md(path);
    if comes_back && !is_converted { path.into() } else { format!("{path}{STORED_TEXT}") }
}

pub(super) fn is_skill_md(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}

/// The hidden file or folder that `path` is, or lies in. `~$` begins the name of Word's lock on an open file.
pub(super) fn hidden_part(path: &str) -> Option<&str> {
    let mut end = 0;
    path.split_inclusive('/').find_map(|name| {
        end += name.len();
        (name.starts_with('.') || name.starts_with("~$") || name == "node_modules/").then(|| &path[..end])
    })
}
