use sea_orm::{ConnectionTrait, EntityTrait, QueryOrder};
use types::SkillId;

use super::{archive, paths, references::references_of, skill_md::SkillMd};
use crate::{
    Error, Result,
    base::off_the_runtime,
    catalog::Catalog,
    people::Member,
    store::rows::{skill, skill_extras},
};

pub struct Download {
    /// Only ASCII letters, digits, hyphens and a dot.
    pub file_name: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// The skill's SKILL.md, or a zip of its folder if it has reference files.
pub async fn export(app: &Catalog, member: &Member, id: SkillId) -> Result<Download> {
    let skill = member.find(&app.db.read, id).await?;
    let slug = skill.slug.clone();
    match <[_; 1]>::try_from(files(&app.db.read, skill).await?) {
        Ok([(_, text)]) => Ok(Download {
            file_name: "SKILL.md".into(),
            media_type: "text/markdown; charset=utf-8",
            bytes: text.into(),
        }),
        Err(files) => zipped(&slug, files).await,
    }
}

/// The team's library as one zip.
pub async fn export_all(app: &Catalog, member: &Member) -> Result<Download> {
    zipped("skills", all_files(&app.db.read, member).await?).await
}

/// Each file of the team's skill folders, oldest skill first.
pub(crate) async fn all_files(db: &impl ConnectionTrait, member: &Member) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for skill in member.rows::<skill::Entity>().order_by_asc(skill::Column::Id).all(db).await? {
        all.extend(files(db, skill).await?);
    }
    Ok(all)
}

/// Each file of the skill's folder, with its path.
async fn files(db: &impl ConnectionTrait, skill: skill::Model) -> Result<Vec<(String, String)>> {
    let extras = skill_extras::Entity::find_by_id(skill.id).one(db).await?;
    let references = references_of(skill.id).all(db).await?.into_iter();
    let references = references.map(|file| (paths::exported(&file.path, &file.text), file.text));
    let skill_md = SkillMd {
        name: skill.slug.clone(),
        description: skill.description,
        title: Some(skill.name).filter(|name| *name != skill.slug),
        deprecated: skill.deprecated,
        published_url: skill.published_url,
        extras: extras.map(|row| row.fields).unwrap_or_default(),
        body: skill.body,
    };
    let files = [("SKILL.md".into(), skill_md.write().map_err(Error::internal)?)].into_iter().chain(references);
    Ok(files.map(|(path, text)| (format!("{}/{path}", skill.slug), text)).collect())
}

async fn zipped(name: &str, files: Vec<(String, String)>) -> Result<Download> {
    let packed = off_the_runtime(move || Ok(archive::pack(&files))).await?;
    Ok(Download {
        file_name: format!("{name}.zip"),
        media_type: "application/zip",
        bytes: packed.map_err(Error::internal)?,
    })
}
