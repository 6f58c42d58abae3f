//! A skill's reference files, as they are stored.

use std::collections::{BTreeMap, BTreeSet};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, Select,
    sea_query::{Expr, ExprTrait, Func},
};
use types::{
    SkillId,
    skill_files::{FileChanges, ReferenceFile},
};

use super::conversion::Document;
use crate::{
    Error, Result,
    base::off_the_runtime,
    catalog::{Catalog, skills},
    people::Member,
    store::rows::skill_reference::{Column, Entity, Model},
};

/// As far into a text as its title is looked for.
const OPENING: i32 = 8_000;
/// Well below what either database takes in one statement.
const ROWS_AT_ONCE: usize = 500;

/// In the order of their paths.
pub async fn references(app: &Catalog, member: &Member, skill: SkillId) -> Result<Vec<ReferenceFile>> {
    let skill = skills::head(&app.db.read, member, skill).await?;
    let characters = Func::char_length(Expr::col(Column::Text)).cast_as("bigint");
    let opening = Func::cust("substr").arg(Expr::col(Column::Text)).arg(1).arg(OPENING);
    let opening = Expr::case(Column::Title.is_null(), opening).finally("");
    let files = references_of(skill.id).select_only().columns([Column::Path, Column::Title]);
    let files = files.expr(characters).expr(opening).into_tuple().all(&app.db.read).await?;
    let file = |(path, title, characters, opening): (String, Option<String>, i64, String)| ReferenceFile {
        title: title.unwrap_or_else(|| search::title(&path, &opening)),
        path,
        characters,
    };
    off_the_runtime(move || Ok(files.into_iter().map(file).collect())).await
}

pub async fn reference_text(app: &Catalog, member: &Member, skill: SkillId, path: &str) -> Result<String> {
    let skill = skills::head(&app.db.read, member, skill).await?;
    let file = references_of(skill.id).filter(Column::Path.eq(path)).one(&app.db.read).await?;
    file.map(|file| file.text).ok_or_else(|| Error::not_found("document"))
}

pub(super) fn references_of(skill: SkillId) -> Select<Entity> {
    Entity::find().filter(Column::SkillId.eq(skill)).order_by_asc(Column::Path)
}

pub(super) async fn paths_of(db: &impl ConnectionTrait, skill: SkillId) -> Result<Vec<String>> {
    Ok(references_of(skill).select_only().column(Column::Path).into_tuple().all(db).await?)
}

/// A stored file stays if its new copy is `unread`.
pub(super) async fn changes(
    db: &impl ConnectionTrait,
    skill: SkillId,
    wanted: &BTreeMap<String, Document>,
    unread: &BTreeSet<String>,
) -> Result<FileChanges> {
    let stored = references_of(skill).all(db).await?;
    let stored = BTreeMap::from_iter(stored.into_iter().map(|file| (file.path, file.text)));
    let is_replaced = |path: &&String| stored.get(*path).is_some_and(|text| *text != wanted[*path].text);
    Ok(FileChanges {
        added: wanted.keys().filter(|path| !stored.contains_key(*path)).cloned().collect(),
        replaced: wanted.keys().filter(is_replaced).cloned().collect(),
        deleted: stored.keys().filter(|path| !wanted.contains_key(*path) && !unread.contains(*path)).cloned().collect(),
    })
}

/// Writes only the files that `changes` names.
pub(super) async fn store(
    db: &impl ConnectionTrait,
    skill_id: SkillId,
    FileChanges { added, replaced, deleted }: FileChanges,
    mut texts: BTreeMap<String, Document>,
) -> Result<()> {
    for paths in replaced.chunks(ROWS_AT_ONCE).chain(deleted.chunks(ROWS_AT_ONCE)) {
        Entity::delete_many().filter(Column::SkillId.eq(skill_id)).filter(Column::Path.is_in(paths)).exec(db).await?;
    }
    for paths in added.chunks(ROWS_AT_ONCE).chain(replaced.chunks(ROWS_AT_ONCE)) {
        let files = paths.iter().filter_map(|path| texts.remove_entry(path));
        let rows = Vec::from_iter(files.map(|(path, Document { title, text })| {
            Model { skill_id, path, text, title: Some(title) }.into_active_model()
        }));
        Entity::insert_many(rows).exec_without_returning(db).await?;
    }
    Ok(())
}
