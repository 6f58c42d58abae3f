//! Settings in memory, exactly as fresh as the last reading of the [generation counter](super::generations).

use std::{borrow::Borrow, collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::RwLock;
use tokio::sync::SemaphorePermit;

use super::{
    Store,
    db::Transaction,
    generations::{Generations, Moment, StaleAfter},
};
use crate::{Error, Result};

/// A transaction that sees one state of the database, with every change that this replica knew of at `moment`.
pub(crate) struct ConsistentRead<'a> {
    pub db: Transaction,
    moment: Moment,
    generations: &'a Generations,
    _permit: SemaphorePermit<'a>,
}

impl<'a> ConsistentRead<'a> {
    pub async fn begin(app: &'a Store) -> Result<Self> {
        let permit = app.cache_loads.acquire().await.map_err(Error::internal)?;
        let (generations, moment) = (&app.generations, app.generations.moment());
        Ok(Self { db: app.db.begin_read().await?, moment, generations, _permit: permit })
    }
}

pub(crate) trait Cacheable {
    fn stale_after(&self) -> StaleAfter;
}

pub(crate) struct CacheMap<Key, Value>(RwLock<HashMap<Key, (Moment, Arc<Value>)>>);

impl<Key, Value> Default for CacheMap<Key, Value> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<Key: Hash + Eq, Value: Cacheable> CacheMap<Key, Value> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, generations: &Generations, key: &Q) -> Option<Arc<Value>>
    where
        Key: Borrow<Q>,
    {
        let (loaded_at, value) = self.0.read().get(key).cloned()?;
        generations.is_fresh(loaded_at, value.stale_after()).then_some(value)
    }

    /// `load` must read through `read`.
    pub async fn get_or_load(
        &self,
        read: &ConsistentRead<'_>,
        key: Key,
        load: impl Future<Output = Result<Option<Value>>>,
    ) -> Result<Option<Arc<Value>>> {
        if let Some(found) = self.get(read.generations, &key) {
            return Ok(Some(found));
        }
        let Some(value) = load.await?.map(Arc::new) else { return Ok(None) };
        let mut entries = self.0.write();
        let kept = entries.entry(key).or_insert_with(|| (read.moment, value.clone()));
        // Of two loads at once the first is kept, so that what hangs on the value is made once.
        if kept.0 < read.moment {
            *kept = (read.moment, value);
        }
        Ok(Some(kept.1.clone()))
    }

    /// Frees the memory of what nobody may use again.
    pub fn forget_stale(&self, generations: &Generations) {
        let is_stale = |_: &Key, (loaded_at, value): &mut (Moment, Arc<Value>)| {
            !generations.is_fresh(*loaded_at, value.stale_after())
        };
        // Dropped once the lock is free, since an agent's index can be large.
        let _stale = Vec::from_iter(self.0.write().extract_if(is_stale));
    }
}
