//! From an upload to the skills in it. It needs no database.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use types::skill_files::SkippedFile;

use super::{
    archive::{self, Archive, Entry, too_large},
    conversion::{Conversion, Document, Texts},
    paths::{self, Among},
    skill_md::{self, SkillMd},
    upload::Upload,
};
use crate::{Error, Result};

pub(super) const MOST_NAMED_IN_A_WARNING: usize = 10;
const MOST_SKILLS: usize = 1_000;
/// The name of documents that came with none.
const UNNAMED: &str = "Documents";

/// All that an import needs of an upload.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    /// In the upload's order, which in an export is their order on cards.
    pub skills: Vec<SkillFile>,
    /// Instead of skills.
    pub documents: Option<Documents>,
    pub warnings: Vec<String>,
    pub skipped: Vec<SkippedFile>,
    /// Of the upload.
    pub digest: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SkillFile {
    /// The path of its SKILL.md.
    pub location: String,
    pub skill: SkillMd,
    /// None for a SKILL.md that came alone, which says nothing about the files beside it.
    pub references: Option<BTreeMap<String, Document>>,
    /// The paths of the files beside it that could not be read.
    pub unread: BTreeSet<String>,
}

/// Files that came without a SKILL.md.
#[derive(Serialize, Deserialize)]
pub(super) struct Documents {
    pub name: Name,
    pub references: BTreeMap<String, Document>,
    /// The paths of those that could not be read.
    pub unread: BTreeSet<String>,
    pub drafts: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Name {
    Given(String),
    /// From their folder or their file.
    Inferred(String),
}

impl Documents {
    /// Whether the upload has this path, even if it gave no text.
    pub fn has(&self, path: &str) -> bool {
        self.references.contains_key(path) || self.unread.contains(path) || self.drafts.contains(path)
    }
}

/// With a name, all files go to that one skill.
pub(super) fn contents(upload: Upload) -> Result<Contents> {
    let (digest, Upload { files, name }) = (upload.digest(), upload);
    let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let (mut archive, file_name) = match files.as_slice() {
        [] => return Err(Error::invalid("file", "Choose a file or a folder.")),
        [(path, bytes)] if archive::is_zip(bytes) && documents::Format::of(path).is_err() => {
            (Archive::unzip(bytes.clone())?, Some(path.clone()))
        }
        [(path, bytes)] if path.is_empty() || is_lone_skill(path, bytes, name.as_deref()) => {
            return Ok(Contents { digest, ..lone_skill(bytes)? }.named(name));
        }
        [(path, _)] => (Archive::Form(files.clone()), Some(path.clone())),
        _ => (Archive::Form(files), None),
    };
    let entries = archive.entries()?;
    if entries.iter().any(|entry| entry.path == "[Content_Types].xml") {
        return Err(nameless_document());
    }

    let garbled = Vec::from_iter(entries.iter().filter(|entry| entry.is_garbled).map(|entry| &entry.path));
    let mut contents = Contents { digest, ..Contents::default() };
    contents.warnings.extend(listed(&garbled).map(|paths| {
        format!(
            "The zip's file names are not UTF-8 but in an older encoding, such as GBK, so these may be garbled: \
             {paths}. Make the zip again with UTF-8 names."
        )
    }));
    let mut conversion = Conversion::of(archive);
    let folder = shared_folder(&entries);
    let has_skills = match name {
        Some(_) => is_one_skill(&mut conversion, folder, &entries)?,
        None => has_skills(&entries),
    };
    if has_skills {
        contents.add_skills(&mut conversion, entries)?;
        contents = contents.named(name);
    } else {
        let source = folder.strip_suffix('/').or(file_name.as_deref().map(documents::stem));
        let source = source.map(str::trim).filter(|source| !source.is_empty()).unwrap_or(UNNAMED);
        let name = name.map_or_else(|| Name::Inferred(source.into()), Name::Given);
        contents.add_documents(name, conversion.texts(folder, &entries, Among::Documents)?)?;
    }
    contents.warnings.append(&mut conversion.warnings);
    conversion.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    conversion.skipped.dedup();
    Ok(Contents { skipped: conversion.skipped, ..contents })
}

/// A SKILL.md in a hidden folder does not count if there are visible documents.
fn has_skills(entries: &[Entry]) -> bool {
    let paths = || entries.iter().map(|entry| entry.path.as_str());
    let visible = || paths().filter(|path| paths::hidden_part(path).is_none());
    visible().any(paths::is_skill_md)
        || (paths().any(paths::is_skill_md) && visible().all(|path| paths::imported(path, Among::Documents).is_err()))
}

/// Whether there is one SKILL.md, which is valid and lies at the top, as in a skill's export.
fn is_one_skill(conversion: &mut Conversion, folder: &str, entries: &[Entry]) -> Result<bool> {
    let mut all = entries.iter().filter(|entry| paths::is_skill_md(&entry.path));
    match (all.next(), all.next()) {
        (Some(entry), None) if !entry.path[folder.len()..].contains('/') => {
            Ok(skill_md::read(&conversion.whole(entry)?, folder.strip_suffix('/')).is_ok())
        }
        _ => Ok(false),
    }
}

/// A skill may have been saved under another file name. `name` is the one that was given.
fn is_lone_skill(path: &str, bytes: &[u8], name: Option<&str>) -> bool {
    !path.contains('/')
        && match skill_md::read(bytes, None) {
            Ok((skill, _)) => paths::is_skill_md(path) || name.is_none_or(|name| name == skill.name),
            Err(_) => paths::is_skill_md(path) && name.is_none(),
        }
}

fn lone_skill(bytes: &[u8]) -> Result<Contents> {
    if bytes.starts_with(b"%PDF-") {
        return Err(nameless_document());
    }
    let mut contents = Contents::default();
    let skill = contents.skill_in("SKILL.md", bytes);
    contents.skills.extend(skill);
    Ok(contents)
}

fn nameless_document() -> Error {
    Error::invalid("file", "This is one document. Send a PDF or a .docx in a zip, or with its name in a form.")
}

/// The one folder that holds everything, with its slash, or else nothing.
fn shared_folder(entries: &[Entry]) -> &str {
    let first = entries.first().and_then(|entry| Some(&entry.path[..=entry.path.find('/')?]));
    first.filter(|folder| entries.iter().all(|entry| entry.path.starts_with(folder))).unwrap_or_default()
}

impl Contents {
    /// Sends its one skill to the skill of that name, if a name was given.
    fn named(mut self, name: Option<String>) -> Self {
        if let (Some(name), [SkillFile { location, skill, .. }]) = (name, self.skills.as_mut_slice())
            && skill.name != name
        {
            (skill.name, skill.title) = (name, None);
            // Its folder must not lead to another skill.
            *location = "SKILL.md".into();
        }
        self
    }

    fn add_documents(&mut self, name: Name, texts: Texts) -> Result<()> {
        let Texts { references, unwanted, failed, unread, drafts } = texts;
        self.warnings.extend(by_cause(&failed).chain(by_cause(&unwanted)));
        if references.is_empty() {
            self.warnings.truncate(MOST_NAMED_IN_A_WARNING);
            let message =
                format!("There is no SKILL.md, and no document that can be read. {}", self.warnings.join(" "));
            return Err(Error::invalid("file", message.trim_end()));
        }
        self.documents = Some(Documents { name, references, unread, drafts });
        Ok(())
    }

    fn add_skills(&mut self, conversion: &mut Conversion, entries: Vec<Entry>) -> Result<()> {
        // By the folder's path with its slash: its SKILL.md, and the files to which no other is nearer.
        let mut folders = BTreeMap::<String, (Entry, Vec<Entry>)>::new();
        for entry in entries.iter().filter(|entry| paths::is_skill_md(&entry.path)) {
            let folder = folders_of(&entry.path).next().unwrap_or_default();
            folders.entry(folder.into()).or_insert((entry.clone(), Vec::new()));
        }
        if folders.len() > MOST_SKILLS {
            return Err(too_large(format!("The zip has more than {MOST_SKILLS} skills.")));
        }
        for entry in entries {
            let nearest = folders_of(&entry.path).find(|folder| folders.contains_key(*folder));
            match nearest.and_then(|folder| folders.get_mut(folder)) {
                Some((skill_md, _)) if skill_md.position == entry.position => {}
                Some((_, files)) => files.push(entry),
                None => conversion.skip(
                    paths::hidden_part(&entry.path).unwrap_or(&entry.path).into(),
                    "It is outside every skill's folder. With a name, all files are imported as one skill's documents.",
                ),
            }
        }

        let mut positions = Vec::new();
        for (folder, (skill_md, files)) in folders {
            let location = format!("{folder}SKILL.md");
            let Some(skill) = self.skill_in(&location, &conversion.whole(&skill_md)?) else {
                files.into_iter().for_each(|file| conversion.skip(file.path, "Its skill was not imported."));
                continue;
            };
            let Texts { references, unwanted, failed, unread, .. } =
                conversion.texts(&folder, &files, Among::SkillFiles)?;
            let unwanted = listed(&Vec::from_iter(unwanted.iter().map(|file| &file.path)))
                .map(|paths| format!("Left out, as only UTF-8 documents are kept beside it: {paths}."));
            self.warnings
                .extend(unwanted.into_iter().chain(by_cause(&failed)).map(|note| format!("{location}: {note}")));
            self.skills.push(SkillFile { references: Some(references), unread, ..skill });
            positions.push(skill_md.position);
        }
        let in_order = BTreeMap::from_iter(positions.into_iter().zip(self.skills.drain(..)));
        self.skills = in_order.into_values().collect();
        Ok(())
    }

    /// Adds a warning if it is none, or departs from the format.
    fn skill_in(&mut self, location: &str, bytes: &[u8]) -> Option<SkillFile> {
        let cause = match skill_md::read(bytes, location.rsplit('/').nth(1)) {
            Err(cause) => cause,
            Ok((skill, _)) if self.skills.iter().any(|earlier| earlier.skill.name == skill.name) => {
                "An earlier skill in the zip has the same `name`.".into()
            }
            Ok((skill, departures)) => {
                self.warnings.extend(departures.into_iter().map(|note| format!("{location}: {note}")));
                return Some(SkillFile { location: location.into(), skill, references: None, unread: BTreeSet::new() });
            }
        };
        self.warnings.push(skipped(location, &cause));
        None
    }
}

/// From the nearest to the root, each with its slash.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}

pub(super) fn skipped(location: &str, cause: &str) -> String {
    format!("{location} was not imported. {cause}")
}

/// A warning for each cause.
fn by_cause(files: &[SkippedFile]) -> impl Iterator<Item = String> {
    let mut paths = BTreeMap::<&str, Vec<&String>>::new();
    files.iter().for_each(|file| paths.entry(&file.cause).or_default().push(&file.path));
    paths.into_iter().filter_map(|(cause, paths)| Some(format!("Left out: {}. {cause}", listed(&paths)?)))
}

/// None for no paths.
pub(super) fn listed(paths: &[&String]) -> Option<String> {
    let (named, rest) = paths.split_at(paths.len().min(MOST_NAMED_IN_A_WARNING));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!paths.is_empty()).then(|| Vec::from_iter(named.iter().map(|path| path.as_str())).join(", ") + &more)
}
