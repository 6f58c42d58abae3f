//! Which file holds what.

use super::{
    format::{AgentFile, MarkerFile, PartnerFile},
    yaml,
};
pub use crate::catalog::skill_files::folders::is_hidden;
use crate::catalog::{skill_files::folders, slug};

/// Says that a folder holds settings, and in which format.
pub const MARKER: &str = "doorplate.yaml";
pub(super) const AGENTS: &str = "agents";
pub(super) const PARTNERS: &str = "partners";
pub(super) const SKILLS: &str = "skills";
/// Nothing else in a folder is read or written.
pub const TOP_NAMES: [&str; 4] = [MARKER, AGENTS, PARTNERS, SKILLS];

pub(super) fn file(folder: &str, slug: &str) -> String {
    format!("{folder}/{slug}.yaml")
}

pub(super) fn skill_folder(slug: &str) -> String {
    format!("{SKILLS}/{slug}/")
}

/// The folder of the skill that a file would belong to, with its slash.
pub fn skill_folder_of(path: &str) -> Option<String> {
    Some(skill_folder(path.strip_prefix(SKILLS)?.strip_prefix('/')?.split_once('/')?.0))
}

/// Whether an export could write this file. Such a path stays inside its folder.
pub fn could_be_exported(path: &str, bytes: &[u8]) -> bool {
    if is_hidden(path) || path.split('/').any(str::is_empty) || path.contains(['\\', ':']) {
        return false;
    }
    match path.split_once('/') {
        None => path == MARKER,
        Some((AGENTS | PARTNERS, name)) => name.strip_suffix(".yaml").is_some_and(slug::is_slug),
        Some((SKILLS, rest)) => rest
            .split_once('/')
            .is_some_and(|(folder, inside)| slug::is_slug(folder) && folders::could_be_written(inside, bytes)),
        Some(_) => false,
    }
}

/// The path and the text that an export gives after this file was applied. It blocks while a document is converted.
pub fn as_exported(path: &str, bytes: &[u8]) -> Option<(String, String)> {
    let text = match path.split_once('/') {
        None => yaml::write(&yaml::read::<MarkerFile>(path, bytes).ok()?.value),
        Some((AGENTS, _)) => {
            let file: AgentFile = yaml::read(path, bytes).ok()?.value;
            // A YAML block ends in a line break, which is not stored.
            let (description, instructions) = (file.description.trim().into(), file.instructions.trim().into());
            yaml::write(&AgentFile { renamed_from: None, description, instructions, ..file })
        }
        Some((PARTNERS, _)) => {
            let file: PartnerFile = yaml::read(path, bytes).ok()?.value;
            yaml::write(&PartnerFile { renamed_from: None, ..file })
        }
        Some((SKILLS, rest)) => {
            let (slug, inside) = rest.split_once('/')?;
            return folders::as_exported(slug, inside, bytes)
                .map(|(inside, text)| (skill_folder(slug) + &inside, text));
        }
        Some(_) => return None,
    };
    Some((path.into(), text.ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_that_leaves_the_folder_could_be_exported() {
        for path in ["agents/a.yaml", "skills/a/SKILL.md", "skills/a/b/c.md", "skills/a/c.pdf.doorplate.md", MARKER] {
            assert!(could_be_exported(path, b"text"), "{path}");
        }
        let outside = ["../a.yaml", "/agents/a.yaml", "agents/../a.yaml", "skills/a/../../../b.md", "skills/a//b.md"];
        for path in outside.into_iter().chain(["skills/a/.git/b.md", "skills/a/b\\c.md", "skills/a/scripts/b.md"]) {
            assert!(!could_be_exported(path, b"text"), "{path}");
        }
    }
}
