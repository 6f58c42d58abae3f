//! "Last used" times. A request notes one in memory and never waits for the write.

use std::collections::HashMap;

use parking_lot::Mutex;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use types::{LinkId, PartnerId, Timestamp, TokenId};

use crate::{
    Result,
    store::{
        Store,
        db::Transaction,
        rows::{link, partner, token},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Used {
    Link(LinkId),
    Partner(PartnerId),
    Token(TokenId),
}

#[derive(Default)]
pub(crate) struct LastUsed(Mutex<HashMap<Used, Timestamp>>);

impl LastUsed {
    pub fn note(&self, used: Used, at: Timestamp) {
        self.0.lock().insert(used, at);
    }

    /// The stored time, or a later one that is still to be written.
    pub fn latest(&self, used: Used, stored: Option<Timestamp>) -> Option<Timestamp> {
        self.0.lock().get(&used).copied().max(stored)
    }
}

pub(crate) async fn flush(app: Store) -> Result<()> {
    let mut noted: Vec<_> = app.last_used.0.lock().iter().map(|(used, at)| (*used, *at)).collect();
    if noted.is_empty() {
        return Ok(());
    }
    // Replicas lock the rows in one order.
    noted.sort_unstable();
    let db = app.db.begin_write().await?;
    for &(used, at) in &noted {
        match used {
            Used::Link(id) => advance::<link::Entity>(&db, link::Column::Id, id.0, link::Column::LastReadAt, at).await,
            Used::Partner(id) => {
                advance::<partner::Entity>(&db, partner::Column::Id, id.0, partner::Column::LastUsedAt, at).await
            }
            Used::Token(id) => {
                advance::<token::Entity>(&db, token::Column::Id, id.0, token::Column::LastUsedAt, at).await
            }
        }?;
    }
    db.commit().await?;
    app.last_used.0.lock().retain(|used, at| noted.binary_search(&(*used, *at)).is_err());
    Ok(())
}

async fn advance<E: EntityTrait>(
    db: &Transaction,
    key: E::Column,
    id: uuid::Uuid,
    time: E::Column,
    at: Timestamp,
) -> Result<()> {
    let earlier = sea_orm::Condition::any().add(time.is_null()).add(time.lt(at));
    E::update_many().col_expr(time, at.into()).filter(key.eq(id)).filter(earlier).exec(db).await?;
    Ok(())
}
