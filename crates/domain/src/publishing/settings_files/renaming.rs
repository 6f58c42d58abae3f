//! Gives an agent or a partner the slug of its renamed file, so that it keeps its links, keys and conversations.

use std::collections::HashMap;

use sea_orm::{ColumnTrait, ConnectionTrait, QueryFilter, QuerySelect, Select, sea_query::Expr};
use uuid::Uuid;

use super::folder::Folder;
use crate::{
    Result,
    people::Member,
    publishing::partners::having,
    store::{
        change::{AuditEntry, Change},
        rows::{agent, partner},
        scoped::Scoped,
    },
};

/// The earlier slug of each row that has been renamed.
pub(super) type Renamed = HashMap<Uuid, String>;

pub(super) async fn rename(change: &Change, member: &Member, folder: &Folder) -> Result<(Renamed, Vec<AuditEntry>)> {
    let (mut renamed, mut entries) = (Renamed::new(), Vec::new());
    let mut note = |action, found: Option<(Uuid, String)>, from: &String, to: &String| {
        if let Some((id, name)) = found {
            renamed.insert(id, from.clone());
            entries.push(AuditEntry::new(action, id, &name).detail(format!("slug: {from} → {to}")));
        }
    };
    for (to, file) in &folder.agents {
        let Some(from) = &file.value.renamed_from else { continue };
        let (rows, columns) = (member.rows::<agent::Entity>(), [agent::Column::Slug, agent::Column::Name]);
        note("agent.updated", move_slug(change.db(), rows, columns, from, to).await?, from, to);
    }
    for (to, file) in &folder.partners {
        let Some(from) = &file.value.renamed_from else { continue };
        let rows = member.rows::<partner::Entity>().filter(having(None));
        let columns = [partner::Column::Slug, partner::Column::Name];
        note("partner.updated", move_slug(change.db(), rows, columns, from, to).await?, from, to);
    }
    Ok((renamed, entries))
}

/// Returns the row's id and name, unless there is none or the renaming has been done.
async fn move_slug<E: Scoped>(
    db: &impl ConnectionTrait,
    rows: Select<E>,
    [slug, name]: [E::Column; 2],
    from: &str,
    to: &str,
) -> Result<Option<(Uuid, String)>> {
    let rows = rows.filter(slug.is_in([from, to])).select_only().columns([E::ID, slug, name]);
    let found: Vec<(Uuid, String, String)> = rows.into_tuple().all(db).await?;
    match <[_; 1]>::try_from(found) {
        Ok([(id, stored, name)]) if stored == from => {
            E::update_many().col_expr(slug, Expr::value(to)).filter(E::ID.eq(id)).exec(db).await?;
            Ok(Some((id, name)))
        }
        _ => Ok(None),
    }
}
