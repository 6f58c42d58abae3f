//! Reads of single tasks, answered together by one query.

use std::collections::{HashMap, HashSet};

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter};
use types::{ConversationId, TaskId};

use crate::{
    Result,
    store::{
        batch::Batcher,
        db::{Db, Pool},
        rows::task,
    },
    tasks::record::RetryKey,
};

const MOST_AT_ONCE: usize = 64;

pub(crate) type Loader = Batcher<Wanted, Option<task::Model>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    /// Another conversation's task is not found.
    Id(ConversationId, TaskId),
    RetryKey(RetryKey),
}

pub(crate) fn start(db: &Db) -> Loader {
    let db = db.door.clone();
    Batcher::start(MOST_AT_ONCE, move |wanted| load(db.clone(), wanted))
}

async fn load(db: Pool, wanted: Vec<Wanted>) -> Result<Vec<Result<Option<task::Model>>>> {
    let (mut ids, mut keys) = (HashSet::new(), HashSet::new());
    for wanted in &wanted {
        match wanted {
            Wanted::Id(_, id) => ids.insert(*id),
            Wanted::RetryKey(key) => keys.insert(key.to_vec()),
        };
    }
    let any = Condition::any()
        .add_option((!ids.is_empty()).then(|| task::Column::Id.is_in(ids)))
        .add_option((!keys.is_empty()).then(|| task::Column::RetryKey.is_in(keys)));
    let rows = task::Entity::find().filter(any).all(&db).await?;
    let by_id: HashMap<_, _> = rows.iter().map(|row| (row.id, row)).collect();
    let found = wanted.iter().map(|wanted| match wanted {
        Wanted::Id(conversation, id) => by_id.get(id).copied().filter(|row| row.conversation_id == *conversation),
        Wanted::RetryKey(key) => rows.iter().find(|row| row.retry_key.as_deref() == Some(key)),
    });
    Ok(found.map(|row| Ok(row.cloned())).collect())
}
