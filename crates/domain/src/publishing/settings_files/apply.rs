use std::{collections::HashMap, time::Duration};

use types::settings_files::{ApplyOptions, SettingsPlan};

use super::{
    agents,
    folder::Folder,
    partners,
    plan::Plan,
    renaming,
    skills::Skills,
    stored::{self, Team},
};
use crate::{
    Error, ErrorKind, Result,
    catalog::{
        self,
        skill_files::{Upload, folders},
    },
    people::Member,
    publishing::{self, Publishing},
    store::change::{AuditEntry, Change},
};

/// Every other change waits meanwhile, and on SQLite every message.
const LONGEST_CHANGE: Duration = Duration::from_secs(60);

/// Makes the team match the files, wholly or not at all.
///
/// A dry run makes the same change and drops it, so it refuses exactly what the real one would.
pub async fn apply(app: &Publishing, member: &Member, upload: Upload, options: ApplyOptions) -> Result<SettingsPlan> {
    member.require_write()?;
    let prune = options.prune == Some(true);
    let mut folder = folders::read(app, upload, Folder::read).await?;
    let skills = Skills::compare(app, member, std::mem::take(&mut folder.skills), prune).await?;

    let change = member.begin_change(app).await?;
    let written = tokio::time::timeout(LONGEST_CHANGE, Box::pin(write(app, &change, member, &folder, skills, prune)));
    let too_long = |_| Error::new(ErrorKind::TooLarge, "That is too much to change at once. Apply a part of it first.");
    let (plan, entries) = written.await.map_err(too_long)??;
    if options.token.is_some_and(|shown| shown != plan.token) {
        return Err(changed_meanwhile());
    }
    if options.dry_run == Some(true) {
        return Ok(plan);
    }
    if plan.breaking && options.allow_breaking != Some(true) {
        return Err(Error::conflict("The change is breaking, as a dry run shows. Pass `allow_breaking` to make it."));
    }
    change.commit_all(entries).await?;
    Ok(plan)
}

async fn write(
    app: &Publishing,
    change: &Change,
    member: &Member,
    folder: &Folder,
    skills: Skills,
    prune: bool,
) -> Result<(SettingsPlan, Vec<AuditEntry>)> {
    let db = change.db();
    let (renamed, mut entries) = renaming::rename(change, member, folder).await?;
    let before = Team::read(db, member).await?;
    if before.skills != skills.library {
        return Err(changed_meanwhile());
    }
    let mut plan = Plan::begin(app, db, member, folder, (&before, renamed), &skills).await?;
    plan.add_skills(&skills, prune);

    for step in skills.steps {
        entries.extend(step.store(change, member).await?);
    }
    let (library, mut ids) = (stored::library(db, member).await?, HashMap::new());
    for (slug, file) in &folder.agents {
        let written = agents::write(change, member, &before, &library, slug, &file.value).await;
        let (id, written) = written.map_err(|error| file.source.blame(error))?;
        ids.insert(slug, id);
        entries.extend(written);
    }
    for (slug, file) in &folder.partners {
        let written = partners::write(change, member, &before, &ids, slug, &file.value).await;
        entries.extend(written.map_err(|error| file.source.blame(error))?);
    }
    if prune {
        entries.extend(remove_unlisted(change, folder, &before).await?);
        for skill in &skills.unlisted {
            entries.push(catalog::skills::remove(change, skill).await?);
        }
    }

    let after = if entries.is_empty() { None } else { Some(Team::read(db, member).await?) };
    Ok((plan.finish(db, after.as_ref().unwrap_or(&before)).await?, entries))
}

async fn remove_unlisted(change: &Change, folder: &Folder, team: &Team) -> Result<Vec<AuditEntry>> {
    let mut entries = Vec::new();
    for (slug, partner) in &team.partners {
        if !folder.partners.contains_key(slug) {
            entries.push(publishing::partners::remove(change, partner.row.clone()).await?);
        }
    }
    for (slug, agent) in &team.agents {
        if !folder.agents.contains_key(slug) {
            entries.push(catalog::agents::remove(change, agent.row.clone()).await?);
        }
    }
    Ok(entries)
}

fn changed_meanwhile() -> Error {
    Error::conflict("The server or the files have changed since the plan was made. Nothing was applied. Plan again.")
}
