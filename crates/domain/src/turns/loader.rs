//! Reads of single tasks, answered together by one query.

use std::collections::{HashMap, HashSet};

use sea_orm::{ColumnTrait, Condition, DatabaseConnection, EntityTrait, QueryFilter};
use types::TaskId;

use crate::{Result, batch::Batcher, db::Db, rows::task};

const MOST_AT_ONCE: usize = 64;

pub(super) type Loader = Batcher<Wanted, Option<task::Model>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Id(TaskId),
    RetryKey(Vec<u8>),
}

pub(super) fn start(db: &Db) -> Loader {
    let db = db.door.clone();
    Batcher::start(MOST_AT_ONCE, move |wanted| load(db.clone(), wanted))
}

async fn load(db: DatabaseConnection, wanted: Vec<Wanted>) -> Result<Vec<Result<Option<task::Model>>>> {
    let (mut ids, mut keys) = (HashSet::new(), HashSet::new());
    for wanted in &wanted {
        match wanted {
            Wanted::Id(id) => ids.insert(*id),
            Wanted::RetryKey(key) => keys.insert(key.clone()),
        };
    }
    let any = Condition::any()
        .add_option((!ids.is_empty()).then(|| task::Column::Id.is_in(ids)))
        .add_option((!keys.is_empty()).then(|| task::Column::RetryKey.is_in(keys)));
    let rows = task::Entity::find().filter(any).all(&db).await?;
    let by_id: HashMap<_, _> = rows.iter().map(|row| (row.id, row)).collect();
    let found = wanted.iter().map(|wanted| match wanted {
        Wanted::Id(id) => by_id.get(id).copied(),
        Wanted::RetryKey(key) => rows.iter().find(|row| row.retry_key.as_ref() == Some(key)),
    });
    Ok(found.map(|row| Ok(row.cloned())).collect())
}
