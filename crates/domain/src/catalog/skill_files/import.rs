use sea_orm::{ActiveModelTrait, ConnectionTrait, EntityTrait, IntoActiveModel};
use serde_json::json;
use sha2::{Digest, Sha256};
use types::{
    skill_files::{ImportOptions, ImportOutcome, Imported, ImportedField, SkillChange},
    skills::SkillPatch,
};

use super::{
    plan::{self, Step},
    read::{self, Contents, Documents, MOST_NAMED_IN_A_WARNING, SkillFile},
    references,
    upload::Upload,
};
use crate::{
    Error, Result,
    base::off_the_runtime,
    catalog::{Catalog, skills},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::{skill, skill_extras, skill_source},
    },
};

/// Each takes a core and memory that partners' calls need too.
pub(crate) const CONVERSIONS_AT_ONCE: usize = 2;

/// Adds the skills or the documents of an upload to the team's library, and replaces those that are there already.
pub async fn import(app: &Catalog, member: &Member, upload: Upload, options: ImportOptions) -> Result<Imported> {
    let upload = Upload { name: options.name.clone().or(upload.name), ..upload };
    apply(app, member, convert(app, member, upload).await?, options).await
}

pub(super) async fn convert(app: &Catalog, member: &Member, upload: Upload) -> Result<Contents> {
    member.require_write()?;
    in_turn(app, move || read::contents(upload)).await
}

/// Reads an upload on a thread of its own, when few others are being read.
pub(super) async fn in_turn<T: Send + 'static>(
    app: &Catalog,
    read: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let permit = app.conversions.clone().acquire_owned().await.map_err(Error::internal)?;
    off_the_runtime(move || {
        // Held here, since the work goes on when the caller has left.
        let _permit = permit;
        read()
    })
    .await
}

pub(super) async fn apply(
    app: &Catalog,
    member: &Member,
    contents: Contents,
    options: ImportOptions,
) -> Result<Imported> {
    let Contents { skills: files, documents, mut warnings, skipped, digest: file_digest } = contents;
    if options.dry_run == Some(true) {
        let steps = steps(&app.db.begin_read().await?, member, files, documents, &mut warnings).await?;
        let token = Some(token(&file_digest, &steps));
        let changes = steps.into_iter().map(|step| step.change).collect();
        return Ok(Imported { items: Vec::new(), changes, warnings, skipped, token });
    }

    let change = member.begin_change(app).await?;
    let steps = steps(change.db(), member, files, documents, &mut warnings).await?;
    if options.token.is_some_and(|shown| shown != token(&file_digest, &steps)) {
        return Err(Error::conflict("The library or the file has changed since the preview. Load the preview again."));
    }
    let (mut items, mut changes, mut entries) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps {
        let done = SkillChange { id: Some(step.wanted.id), ..step.change.clone() };
        let (skill, entry) = store(&change, member, step).await?;
        entries.extend(entry);
        items.push(skills::view(change.db(), skill).await?);
        changes.push(done);
    }
    change.commit_all(entries).await?;
    Ok(Imported { items, changes, warnings, skipped, token: None })
}

/// Refuses a file of which no skill can be imported.
async fn steps(
    db: &impl ConnectionTrait,
    member: &Member,
    files: Vec<SkillFile>,
    documents: Option<Documents>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Step>> {
    if let Some(documents) = documents {
        return Ok(vec![plan::documents_step(db, member, documents, warnings).await?]);
    }
    let steps = plan::steps(db, member, files, warnings).await?;
    if steps.is_empty() {
        warnings.truncate(MOST_NAMED_IN_A_WARNING);
        return Err(Error::invalid("file", warnings.join(" ")));
    }
    Ok(steps)
}

/// It covers the revisions, so that an edit made after the dry run is not replaced unseen.
fn token(file_digest: &str, steps: &[Step]) -> String {
    let changes = Vec::from_iter(steps.iter().map(|step| (&step.change, step.wanted.revision)));
    hex::encode(&Sha256::digest(json!([file_digest, changes]).to_string())[..16])
}

/// Returns the skill, and the entry for the audit if it has changed.
pub(super) async fn store(change: &Change, member: &Member, step: Step) -> Result<(skill::Model, Option<AuditEntry>)> {
    let Step { change: SkillChange { outcome, fields, files, .. }, wanted, source, extras, references } = step;
    let (db, skill_id, is_new) = (change.db(), wanted.id, outcome == ImportOutcome::Added);
    let skill = if is_new {
        wanted.into_active_model().insert(db).await?
    } else {
        let mut skill = member.find(db, skill_id).await?;
        let skill::Model { name, description, body, deprecated, published_url, .. } = wanted;
        let patch = SkillPatch {
            name: Some(name),
            description: Some(description),
            body: Some(body),
            deprecated: Some(deprecated),
            published_url: Some(published_url.unwrap_or_default()),
        };
        // Search indexes are cached under the revision, and hold the reference files too.
        if skills::edit(change, &mut skill, patch).await?.is_none() && !files.is_empty() {
            skills::revise(change, &mut skill).await?;
        }
        skill
    };

    if let Some(name) = source {
        skill_source::Entity::delete_by_id(skill_id).exec(db).await?;
        let row = skill_source::Model { skill_id, name }.into_active_model();
        skill_source::Entity::insert(row).exec_without_returning(db).await?;
    }
    if (is_new && !extras.is_empty()) || fields.contains(&ImportedField::FrontMatter) {
        skill_extras::Entity::delete_by_id(skill_id).exec(db).await?;
        let row = skill_extras::Model { skill_id, fields: extras }.into_active_model();
        skill_extras::Entity::insert(row).exec_without_returning(db).await?;
    }
    references::store(db, skill_id, files, references).await?;
    let detail = match outcome {
        ImportOutcome::Added => Some("new"),
        ImportOutcome::Replaced => Some("updated"),
        ImportOutcome::Unchanged => None,
    };
    let entry = detail.map(|detail| AuditEntry::new("skill.imported", skill.id.0, &skill.name).detail(detail));
    Ok((skill, entry))
}
