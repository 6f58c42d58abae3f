//! A library as one folder for each skill, named by its slug.
//!
//! An import adds to a library, so it guesses which skill a file means and leaves out what it cannot read. These
//! folders are the library: a file says everything about its skill, and one that cannot be read is a fault.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use documents::{Deadline, Format};
use sea_orm::ConnectionTrait;
use serde::Serialize;
use types::{
    skill_files::{ImportOutcome, SkillChange},
    skills::NewSkill,
};

use super::{
    archive::{self, Archive, Entry},
    conversion::{Conversion, Document, TIME_FOR_A_FILE, Texts},
    import,
    paths::{self, Among},
    plan::Step,
    read::listed,
    references,
    skill_md::{self, SkillMd},
    upload::Upload,
};
use crate::{
    Error, Result,
    catalog::{
        Catalog,
        skills::{self, SkillHead},
        slug,
    },
    people::Member,
    store::change::{AuditEntry, Change},
};

/// An upload's files, of which skill folders are a part.
pub(crate) struct Files {
    conversion: Conversion,
    entries: Vec<Entry>,
    pub warnings: Vec<String>,
    /// Each begins with the file's path.
    pub faults: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct SkillFolder {
    path: String,
    skill: SkillMd,
    references: BTreeMap<String, Document>,
}

/// What happens to a skill that differs from its folder.
pub(crate) struct SkillStep(Step);

/// Runs `read` on a thread of its own, in turn with imports.
pub(crate) async fn read<T: Send + 'static>(
    app: &Catalog,
    upload: Upload,
    read: impl FnOnce(Files) -> Result<T> + Send + 'static,
) -> Result<T> {
    import::in_turn(app, move || read(Files::of(upload)?)).await
}

impl Files {
    fn of(upload: Upload) -> Result<Self> {
        let mut archive = match upload.files.as_slice() {
            [(_, bytes)] if archive::is_zip(bytes) => Archive::unzip(bytes.clone())?,
            _ => Archive::Form(upload.files),
        };
        let mut entries = archive.entries()?;
        entries.retain(|entry| !is_hidden(&entry.path));
        // `a.pdf` then comes before `a.pdf.doorplate.md`, the text that an export wrote beside it.
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { conversion: Conversion::of(archive), entries, warnings: Vec::new(), faults: Vec::new() })
    }

    /// In order, without hidden files.
    pub fn paths(&self) -> Vec<String> {
        self.entries.iter().map(|entry| entry.path.clone()).collect()
    }

    pub fn bytes(&mut self, path: &str) -> Result<Bytes> {
        let place = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
        self.conversion.whole(&self.entries[place.map_err(Error::internal)?])
    }

    /// The folders in `root`, by their slugs. One that cannot be read adds to the faults.
    pub fn skills(&mut self, root: &str) -> Result<BTreeMap<String, SkillFolder>> {
        let mut folders = BTreeMap::<String, Vec<Entry>>::new();
        for entry in &self.entries {
            let inside = entry.path.strip_prefix(root).and_then(|rest| rest.strip_prefix('/'));
            match inside.map(|inside| inside.split_once('/')) {
                Some(Some((folder, _))) => folders.entry(folder.into()).or_default().push(entry.clone()),
                Some(None) if paths::is_skill_md(&entry.path) => {
                    self.faults.push(format!("{}: Each skill needs a folder of its own in {root}/.", entry.path));
                }
                _ => {}
            }
        }
        let mut skills = BTreeMap::new();
        for (slug, entries) in folders {
            if let Some(folder) = self.skill(&format!("{root}/{slug}/"), &slug, entries)? {
                skills.insert(slug, folder);
            }
        }
        self.warnings.append(&mut self.conversion.warnings);
        Ok(skills)
    }

    fn skill(&mut self, folder: &str, slug: &str, entries: Vec<Entry>) -> Result<Option<SkillFolder>> {
        let (skill_mds, documents): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| paths::is_skill_md(&entry.path));
        let entry = match (skill_mds.as_slice(), slug::fault(slug, "skill")) {
            ([], _) => {
                self.warnings.push(format!("{folder} has no SKILL.md, so it is no skill."));
                return Ok(None);
            }
            (_, Some(fault)) => Err(format!("{folder}: The folder's name is the skill's slug. {fault}")),
            ([entry], None) if !entry.path[folder.len()..].contains('/') => Ok(entry),
            _ => Err(format!("{folder}: A skill has one SKILL.md, at the top of its folder.")),
        };
        let read = match entry {
            Ok(entry) => skill_md::read(&self.conversion.whole(entry)?, Some(slug))
                .map(|read| (entry.path.clone(), read))
                .map_err(|cause| format!("{}: {cause}", entry.path)),
            Err(fault) => Err(fault),
        };
        let Ok((path, (skill, departures))) = read.map_err(|fault| self.faults.push(fault)) else { return Ok(None) };
        self.warnings.extend(departures.into_iter().map(|note| format!("{path}: {note}")));
        if skill.name != slug && skill.title.is_some() {
            self.warnings.push(format!("{path}: `name` has no effect. Change `doorplate-title` to rename the skill."));
        }

        let Texts { references, unwanted, failed, drafts, .. } =
            self.conversion.texts(folder, &documents, Among::SkillFiles)?;
        let unwanted = listed(&Vec::from_iter(unwanted.iter().map(|file| &file.path)));
        self.warnings.extend(unwanted.map(|paths| format!("{folder}: Left out, as no documents: {paths}.")));
        for file in failed {
            let original = paths::stored(&file.path);
            let (notes, cause) = match () {
                () if drafts.contains(&file.path) => (&mut self.warnings, file.cause),
                () if references.contains_key(original) => {
                    (&mut self.warnings, format!("It has no effect, since another file gives the text of {original}."))
                }
                () => (&mut self.faults, file.cause),
            };
            notes.push(format!("{folder}{}: {cause}", file.path));
        }
        Ok(Some(SkillFolder { path, skill, references }))
    }
}

impl SkillFolder {
    /// None if the skill is as its folder says. Also returns the documents that stay only for want of `prune`.
    pub async fn step(
        self,
        db: &impl ConnectionTrait,
        member: &Member,
        slug: &str,
        stored: Option<&SkillHead>,
        prune: bool,
    ) -> Result<(Option<SkillStep>, Vec<String>)> {
        let Self { path, skill, references } = self;
        let new = NewSkill {
            name: skill.title.as_ref().unwrap_or(&skill.name).clone(),
            slug: None,
            description: skill.description.clone(),
            body: Some(skill.body.clone()),
            deprecated: Some(skill.deprecated),
            published_url: skill.published_url.clone(),
        };
        let wanted = skills::new_row(member.team(), slug.into(), new)
            .map_err(|error| Error::invalid("files", format!("{path}: {}", error.message)))?;
        let (references, mut kept) = (Some(references), BTreeSet::new());
        let mut step = Step::adding(wanted, None, &skill, &references);
        let references = references.unwrap_or_default();
        if let Some(head) = stored {
            if !prune {
                kept.extend(references::paths_of(db, head.id).await?);
                kept.retain(|path| !references.contains_key(path));
            }
            step.compare(db, member.find(db, head.id).await?, skill, Some(&references), &kept).await?;
        }
        let differs = step.change.outcome != ImportOutcome::Unchanged;
        Ok((differs.then_some(SkillStep(Step { references, ..step })), kept.into_iter().collect()))
    }
}

impl SkillStep {
    pub fn change(&self) -> &SkillChange {
        &self.0.change
    }

    pub async fn store(self, change: &Change, member: &Member) -> Result<Option<AuditEntry>> {
        Ok(import::store(change, member, self.0).await?.1)
    }
}

/// Whether an export could write this file into a skill's folder.
pub(crate) fn could_be_written(path: &str, bytes: &[u8]) -> bool {
    let is_text = matches!(paths::imported(path, Among::SkillFiles), Ok((_, Format::Text)));
    let is_document = || str::from_utf8(bytes).is_ok_and(|text| !documents::is_draft(text));
    path.eq_ignore_ascii_case("SKILL.md") || (is_text && !paths::is_skill_md(path) && is_document())
}

/// The path and the text with which an export would bring back this file of the skill `slug`.
pub(crate) fn as_exported(slug: &str, path: &str, bytes: &[u8]) -> Option<(String, String)> {
    if path == "SKILL.md" {
        return Some((path.into(), skill_md::read(bytes, Some(slug)).ok()?.0.write().ok()?));
    }
    let path = archive::plain_path(path);
    let (stored, format) = paths::imported(&path, Among::SkillFiles).ok()?;
    let text = documents::convert(format, &path, bytes, Deadline::after(TIME_FOR_A_FILE)).ok()?.text;
    Some((paths::exported(stored, &text), text))
}

/// Such a file is never read or written.
pub fn is_hidden(path: &str) -> bool {
    paths::hidden_part(path).is_some()
}
