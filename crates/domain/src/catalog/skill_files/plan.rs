//! What an import will do to a library. Planning only reads, so a dry run and an import share it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{
    SkillId,
    skill_files::{FileChanges, ImportOutcome, ImportedField, SkillChange},
    skills::NewSkill,
};

use super::{
    conversion::Document,
    read::{Documents, Name, SkillFile, listed, skipped},
    references,
    skill_md::SkillMd,
};
use crate::{
    Result,
    catalog::{
        skills::{self, SkillHead},
        slug,
    },
    people::Member,
    store::rows::{attachment, skill, skill_extras, skill_source},
};

/// A longer number after a name is a year or the like, and not one that an import added.
const MOST_DIGITS: usize = 3;

/// What happens to one skill of the file.
pub(super) struct Step {
    pub change: SkillChange,
    /// The skill as it is to be. One that is there already has its id and its present revision here.
    pub wanted: skill::Model,
    /// The file's `name`, if the next import could not find the skill without it.
    pub source: Option<String>,
    pub extras: String,
    pub references: BTreeMap<String, Document>,
}

/// A skill that the library cannot take has no step, and adds a warning.
pub(super) async fn steps(
    db: &impl ConnectionTrait,
    member: &Member,
    files: Vec<SkillFile>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Step>> {
    let library = Library::of(db, member).await?;
    let names = Vec::from_iter(files.iter().map(|file| file.skill.name.clone()));
    // A name that is a slug becomes its skill's, so that a skill has the same id wherever it is imported.
    let slugs = library.heads.iter().map(|head| &head.slug).chain(names.iter().filter(|name| slug::is_slug(name)));
    let mut taken: HashSet<String> = slugs.cloned().collect();

    let named = library.matches(&names);
    let mut claimed: HashSet<SkillId> = named.iter().flatten().map(|head| head.id).collect();
    let mut steps = Vec::new();
    for (SkillFile { location, skill: file, references, unread }, named) in files.into_iter().zip(named) {
        // A new `name` in a known folder is a renaming. As a second skill, it would leave the first one answering.
        let folder = location.rsplit('/').nth(1).filter(|folder| named.is_none() && *folder != file.name);
        let renamed = folder.and_then(|folder| library.matches(&[folder.into()])[0]);
        let renamed = renamed.filter(|head| claimed.insert(head.id));
        let same = named.or(renamed);
        let slug = match same {
            Some(head) => head.slug.clone(),
            None if slug::is_slug(&file.name) => file.name.clone(),
            None => slug::numbered(&slug::of(&file.name, "skill"), &taken),
        };
        // A file that says nothing of title, deprecation or address leaves them as they are.
        let new = NewSkill {
            name: file.title.as_ref().or(named.map(|head| &head.name)).unwrap_or(&file.name).clone(),
            slug: None,
            description: file.description.clone(),
            body: Some(file.body.clone()),
            deprecated: Some(file.deprecated || same.is_some_and(|head| head.deprecated)),
            published_url: file.published_url.clone(),
        };
        let wanted = match skills::new_row(member.team(), slug, new) {
            Ok(wanted) => wanted,
            Err(refusal) => {
                warnings.push(skipped(&location, &refusal.message));
                continue;
            }
        };
        taken.insert(wanted.slug.clone());
        let is_known = named.is_some_and(|head| head.slug == file.name || library.sources.contains_key(&head.id));
        let mut step = Step::adding(wanted, (!is_known).then(|| file.name.clone()), &file, &references);
        if let Some(head) = same {
            let stored = member.find(db, head.id).await?;
            step.wanted.published_url = step.wanted.published_url.take().or_else(|| stored.published_url.clone());
            step.compare(db, stored, file, references.as_ref(), &unread).await?;
            warnings.extend(kept(db, head, &unread).await?);
        }
        steps.push(Step { references: references.unwrap_or_default(), ..step });
    }
    for step in steps.iter().filter(|step| step.change.outcome == ImportOutcome::Added) {
        let is_alike = |head: &&SkillHead| !claimed.contains(&head.id) && head.description == step.wanted.description;
        if let Some(head) = library.heads.iter().find(is_alike) {
            warnings.extend(still_answering(db, head, &step.wanted.name).await?);
        }
    }
    Ok(steps)
}

/// A skill whose name and folder have both changed cannot be told from a new one, so a likely case gets a warning.
async fn still_answering(db: &impl ConnectionTrait, head: &SkillHead, added: &str) -> Result<Option<String>> {
    let agents = skills::attachment_counts(db, attachment::Column::SkillId, vec![head.id]).await?;
    Ok((!agents.is_empty()).then(|| {
        format!(
            "“{added}” is added beside “{}”, which has the same description and goes on answering. To replace that \
             one instead, import the file in a folder called {}.",
            head.name, head.slug
        )
    }))
}

/// Documents say nothing of their skill but its name, so all else stays as it is.
pub(super) async fn documents_step(
    db: &impl ConnectionTrait,
    member: &Member,
    documents: Documents,
    warnings: &mut Vec<String>,
) -> Result<Step> {
    let library = Library::of(db, member).await?;
    let (name, same) = match &documents.name {
        Name::Given(name) => (name.clone(), library.matches(std::slice::from_ref(name))[0]),
        Name::Inferred(name) => match library.earlier_import(db, name, &documents).await? {
            Some(head) => (name.clone(), Some(head)),
            None => (library.free_name(name), None),
        },
    };
    let Documents { references, unread, .. } = documents;
    let Some(head) = same else {
        let taken = library.heads.iter().map(|head| head.slug.clone()).collect();
        let slug = if slug::is_slug(&name) { name.clone() } else { slug::numbered(&slug::of(&name, "skill"), &taken) };
        // The description goes on the card, so it tells nothing of what the documents say.
        let description = format!("Answers questions from the documents in “{name}”.");
        let wanted = skills::new_row(member.team(), slug, NewSkill { name, description, ..NewSkill::default() })?;
        let (source, references) = (Some(wanted.name.clone()), Some(references));
        let step = Step::adding(wanted, source, &SkillMd::default(), &references);
        return Ok(Step { references: references.unwrap_or_default(), ..step });
    };
    let source = (head.slug != name && !library.sources.contains_key(&head.id)).then_some(name);
    let mut step = Step::adding(member.find(db, head.id).await?, source, &SkillMd::default(), &None);
    let files = references::changes(db, head.id, &references, &unread).await?;
    warnings.extend(kept(db, head, &unread).await?);
    let outcome = if files.is_empty() { ImportOutcome::Unchanged } else { ImportOutcome::Replaced };
    step.change = SkillChange { outcome, id: Some(head.id), files, ..step.change };
    Ok(Step { references, ..step })
}

/// A warning that names the stored files whose new copies could not be read.
async fn kept(db: &impl ConnectionTrait, head: &SkillHead, unread: &BTreeSet<String>) -> Result<Option<String>> {
    if unread.is_empty() {
        return Ok(None);
    }
    let stored = references::paths_of(db, head.id).await?;
    let kept = listed(&Vec::from_iter(stored.iter().filter(|path| unread.contains(*path))));
    Ok(kept.map(|paths| format!("“{}” keeps the earlier text of {paths}.", head.name)))
}

impl Step {
    pub fn adding(
        wanted: skill::Model,
        source: Option<String>,
        file: &SkillMd,
        references: &Option<BTreeMap<String, Document>>,
    ) -> Self {
        let added = references.iter().flat_map(BTreeMap::keys).cloned().collect();
        let change = SkillChange {
            outcome: ImportOutcome::Added,
            id: None,
            slug: wanted.slug.clone(),
            name: wanted.name.clone(),
            earlier_name: None,
            fields: Vec::new(),
            files: FileChanges { added, ..FileChanges::default() },
        };
        Self { change, wanted, source, extras: file.extras.clone(), references: BTreeMap::new() }
    }

    /// Turns the step into one that replaces `stored`, or leaves it alone.
    pub async fn compare(
        &mut self,
        db: &impl ConnectionTrait,
        stored: skill::Model,
        file: SkillMd,
        references: Option<&BTreeMap<String, Document>>,
        unread: &BTreeSet<String>,
    ) -> Result<()> {
        let Self { change, wanted, .. } = self;
        let extras = skill_extras::Entity::find_by_id(stored.id).one(db).await?;
        let differences = [
            (ImportedField::Name, wanted.name != stored.name),
            (ImportedField::Description, wanted.description != stored.description),
            (ImportedField::Body, wanted.body != stored.body),
            (ImportedField::Deprecated, wanted.deprecated != stored.deprecated),
            (ImportedField::PublishedUrl, wanted.published_url != stored.published_url),
            (ImportedField::FrontMatter, !file.has_extras(extras.map(|row| row.fields).unwrap_or_default())),
        ];
        change.fields = differences.into_iter().filter_map(|(field, differs)| differs.then_some(field)).collect();
        if let Some(references) = references {
            change.files = references::changes(db, stored.id, references, unread).await?;
        }
        let is_same = change.fields.is_empty() && change.files.is_empty();
        change.outcome = if is_same { ImportOutcome::Unchanged } else { ImportOutcome::Replaced };
        (change.id, change.earlier_name) = (Some(stored.id), Some(stored.name).filter(|name| *name != wanted.name));
        (wanted.id, wanted.revision) = (stored.id, stored.revision);
        Ok(())
    }
}

struct Library {
    heads: Vec<SkillHead>,
    /// The `name` that a skill was imported under.
    sources: HashMap<SkillId, String>,
}

impl Library {
    async fn of(db: &impl ConnectionTrait, member: &Member) -> Result<Self> {
        let skills = || member.rows::<skill::Entity>();
        let ids = skills().select_only().column(skill::Column::Id).into_query();
        let sources = skill_source::Entity::find().filter(skill_source::Column::SkillId.in_subquery(ids));
        Ok(Self {
            heads: skills().order_by_asc(skill::Column::Id).into_partial_model().all(db).await?,
            sources: sources.all(db).await?.into_iter().map(|source| (source.skill_id, source.name)).collect(),
        })
    }

    /// The skill of this name, with or without a number, that has most of its paths in the upload. A name alone is
    /// not enough, since many unrelated folders are called `docs`.
    async fn earlier_import(
        &self,
        db: &impl ConnectionTrait,
        name: &str,
        documents: &Documents,
    ) -> Result<Option<&SkillHead>> {
        let is_number = |text: &str| text.len() <= MOST_DIGITS && text.parse::<u16>().is_ok();
        let is_numbered =
            |source: &str| source.rsplit_once(' ').is_some_and(|(start, end)| start == name && is_number(end));
        let mut best = (0, None);
        for head in &self.heads {
            let source = self.sources.get(&head.id);
            if head.slug == name || source.map_or(head.name == name, |source| source == name || is_numbered(source)) {
                let paths = references::paths_of(db, head.id).await?;
                let shared = paths.iter().filter(|path| documents.has(path)).count();
                if shared * 2 > paths.len() && shared > best.0 {
                    best = (shared, Some(head));
                }
            }
        }
        Ok(best.1)
    }

    /// `name`, with a number if it stands for a skill already.
    fn free_name(&self, name: &str) -> String {
        let names = self.heads.iter().flat_map(|head| [&head.name, &head.slug]);
        let taken: HashSet<&String> = names.chain(self.sources.values()).collect();
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
        names.find(|name| !taken.contains(name)).unwrap_or_default()
    }

    /// The skill that each `name` stands for: the one with that slug, or else the one that was imported under it, or
    /// else one of that name that no import brought. No skill is given twice.
    fn matches(&self, names: &[String]) -> Vec<Option<&SkillHead>> {
        let keys: [Vec<Option<&String>>; 3] = [
            self.heads.iter().map(|head| Some(&head.slug)).collect(),
            self.heads.iter().map(|head| self.sources.get(&head.id)).collect(),
            self.heads.iter().map(|head| (!self.sources.contains_key(&head.id)).then_some(&head.name)).collect(),
        ];
        let places: HashMap<&String, usize> = names.iter().zip(0..).collect();
        let (mut matches, mut claimed) = (vec![None; names.len()], HashSet::new());
        for (head, key) in keys.into_iter().flat_map(|keys| self.heads.iter().zip(keys)) {
            if let Some(&place) = key.and_then(|key| places.get(key))
                && matches[place].is_none()
                && claimed.insert(head.id)
            {
                matches[place] = Some(head);
            }
        }
        matches
    }
}
