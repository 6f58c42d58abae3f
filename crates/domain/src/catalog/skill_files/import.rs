use std::collections::{BTreeMap, HashSet};

use bytes::Bytes;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};
use types::{
    SkillId,
    skill_files::Imported,
    skills::{NewSkill, SkillPatch},
};

use super::{
    archive::{self, Folder},
    references_of,
    skill_md::{self, SkillMd},
};
use crate::{
    Error, ErrorKind, Result,
    base::off_the_runtime,
    catalog::{Catalog, skills, skills::SkillHead},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::{skill, skill_extras, skill_reference},
    },
};

const MOST_NAMED_IN_A_WARNING: usize = 10;

/// Adds the skills in a SKILL.md or a zip to the team's library, and updates those that are there already.
pub async fn import(app: &Catalog, member: &Member, upload: Bytes) -> Result<Imported> {
    member.require_write()?;
    let (files, mut warnings) = off_the_runtime(move || read(&upload)).await?;

    let change = member.begin_change(app).await?;
    let mut unclaimed: Vec<SkillHead> =
        member.rows::<skill::Entity>().order_by_asc(skill::Column::Id).into_partial_model().all(change.db()).await?;
    let slugs: HashSet<String> = files.iter().map(|file| file.skill.name.clone()).collect();
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    for file in files {
        let SkillMd { name, title, .. } = &file.skill;
        let by_name = |head: &SkillHead| head.name == *title.as_ref().unwrap_or(name) && !slugs.contains(&head.slug);
        let same = unclaimed.iter().position(|head| head.slug == *name).or_else(|| unclaimed.iter().position(by_name));
        let location = file.location.clone();
        match store(&change, member, file, same.map(|position| unclaimed.remove(position).id)).await {
            Ok((skill, line)) => {
                lines.extend(line);
                items.push(skills::view(change.db(), skill).await?);
            }
            Err(refusal) if refusal.kind == ErrorKind::Invalid => warnings.push(skipped(&location, &refusal.message)),
            Err(failure) => return Err(failure),
        }
    }
    if items.is_empty() {
        warnings.truncate(MOST_NAMED_IN_A_WARNING);
        return Err(Error::invalid("file", warnings.join(" ")));
    }
    if let Some(last) = lines.pop() {
        for line in lines {
            change.record(member.team(), line).await?;
        }
        change.commit(last).await?;
    }
    Ok(Imported { items, warnings })
}

struct SkillFile {
    /// The path of its SKILL.md.
    location: String,
    skill: SkillMd,
    /// None for a SKILL.md that came alone, which says nothing about the files beside it.
    references: Option<BTreeMap<String, String>>,
}

fn read(file: &[u8]) -> Result<(Vec<SkillFile>, Vec<String>)> {
    let is_zip = archive::is_zip(file);
    let folders =
        if is_zip { archive::unpack(file)? } else { vec![Folder { skill_md: file.into(), ..Folder::default() }] };
    if folders.is_empty() {
        return Err(Error::invalid("file", "The zip has no SKILL.md in it."));
    }
    let (mut files, mut warnings) = (Vec::<SkillFile>::new(), Vec::new());
    for Folder { path, skill_md, references, left_out } in folders {
        let location = format!("{path}/SKILL.md").trim_start_matches('/').to_owned();
        match skill_md::read(&skill_md, path.rsplit('/').next().filter(|folder| !folder.is_empty())) {
            Err(cause) => warnings.push(skipped(&location, &cause)),
            Ok((skill, _)) if files.iter().any(|earlier| earlier.skill.name == skill.name) => {
                warnings.push(skipped(&location, "An earlier skill in the zip has the same `name`."));
            }
            Ok((skill, departures)) => {
                let notes = departures.into_iter().chain(leaving_out(&left_out));
                warnings.extend(notes.map(|note| format!("{location}: {note}")));
                files.push(SkillFile { location, skill, references: is_zip.then_some(references) });
            }
        }
    }
    Ok((files, warnings))
}

fn skipped(location: &str, cause: &str) -> String {
    format!("{location} was not imported. {cause}")
}

fn leaving_out(paths: &[String]) -> Option<String> {
    let (named, rest) = paths.split_at(paths.len().min(MOST_NAMED_IN_A_WARNING));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    let named = named.join(", ");
    (!paths.is_empty()).then(|| format!("Left out, as only UTF-8 documents are kept beside it: {named}{more}."))
}

/// The line for the audit is None if the file changes nothing.
async fn store(
    change: &Change,
    member: &Member,
    file: SkillFile,
    same: Option<SkillId>,
) -> Result<(skill::Model, Option<AuditEntry>)> {
    let SkillMd { name, title, description, deprecated, extras, body } = file.skill;
    let (body, deprecated) = (Some(body), deprecated.then_some(true));
    let (mut skill, mut is_changed) = match same {
        Some(id) => {
            let mut skill = member.find(change.db(), id).await?;
            let patch = SkillPatch { name: title, description: Some(description), body, deprecated };
            let is_edited = skills::edit(change, &mut skill, patch).await?.is_some();
            (skill, is_edited)
        }
        None => {
            let new = NewSkill { name: title.unwrap_or(name), description, body, deprecated };
            (skills::insert(change, member.team(), new).await?, true)
        }
    };
    if let Some(references) = file.references
        && replace_references(change, skill.id, references).await?
        && !std::mem::replace(&mut is_changed, true)
    {
        skills::revise(change, &mut skill).await?;
    }
    is_changed |= replace_extras(change, skill.id, extras).await?;
    let line = AuditEntry::new("skill.imported", skill.id.0, &skill.name).detail(if same.is_some() {
        "updated"
    } else {
        "new"
    });
    Ok((skill, is_changed.then_some(line)))
}

/// False if they were the same.
async fn replace_references(change: &Change, skill_id: SkillId, files: BTreeMap<String, String>) -> Result<bool> {
    let stored = references_of(skill_id).all(change.db()).await?;
    if stored.len() == files.len() && stored.iter().all(|file| files.get(&file.path) == Some(&file.text)) {
        return Ok(false);
    }
    skill_reference::Entity::delete_many()
        .filter(skill_reference::Column::SkillId.eq(skill_id))
        .exec(change.db())
        .await?;
    let rows =
        files.into_iter().map(|(path, text)| skill_reference::Model { skill_id, path, text }.into_active_model());
    skill_reference::Entity::insert_many(rows).exec_without_returning(change.db()).await?;
    Ok(true)
}

/// False if they were the same.
async fn replace_extras(change: &Change, skill_id: SkillId, fields: String) -> Result<bool> {
    let stored = skill_extras::Entity::find_by_id(skill_id).one(change.db()).await?;
    if stored.map(|row| row.fields).unwrap_or_default() == fields {
        return Ok(false);
    }
    skill_extras::Entity::delete_by_id(skill_id).exec(change.db()).await?;
    let row = skill_extras::Model { skill_id, fields }.into_active_model();
    skill_extras::Entity::insert(row).exec_without_returning(change.db()).await?;
    Ok(true)
}
