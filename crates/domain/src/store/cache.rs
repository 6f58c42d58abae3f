//! Settings in memory, exactly as fresh as the database.
//!
//! Every change raises the generation counter. A request first waits for a reading of the counter that began after it
//! arrived, and then uses only what was cached under that number. So a revocation holds on the next request to any
//! replica, and concurrent requests share one small query.

use std::{borrow::Borrow, collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::RwLock;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit, watch};

use super::{
    Store,
    batch::Batcher,
    db::{
        Db, Transaction,
        counter::{self, CounterReader},
    },
};
use crate::{Error, Result};

/// Before the first reading.
const NO_GENERATION: i64 = -1;

/// This replica's readings of the generation counter.
pub(crate) struct Generations {
    readings: Batcher<(), i64>,
    counter: Arc<Mutex<CounterReader>>,
    latest: watch::Sender<i64>,
    /// Leaves the cabinet some connections while many requests miss the cache.
    loads: Semaphore,
}

impl Generations {
    pub(super) fn new(db: &Db) -> Self {
        let latest = watch::Sender::new(NO_GENERATION);
        let counter = Arc::new(Mutex::new(CounterReader::new(db.clone())));
        let (reader, publisher) = (counter.clone(), latest.clone());
        let readings = Batcher::start(usize::MAX, move |askers: Vec<()>| {
            let (reader, latest) = (reader.clone(), publisher.clone());
            async move {
                let number = reader.lock().await.read().await?;
                latest.send_if_modified(|latest| std::mem::replace(latest, number) != number);
                Ok(vec![Ok(number); askers.len()])
            }
        });
        Self { readings, counter, latest, loads: Semaphore::new(2) }
    }

    pub async fn current(&self) -> Result<i64> {
        self.readings.ask(()).await
    }

    /// Waits until settings are no longer those of generation `seen`.
    pub async fn changed_since(&self, seen: i64) {
        drop(self.latest.subscribe().wait_for(|latest| *latest != seen).await);
    }

    pub async fn close(&self) -> Result<()> {
        Ok(self.counter.lock().await.close().await?)
    }
}

/// Reads the counter on behalf of running turns and open streams, which make no requests of their own.
pub(super) async fn watch(app: Store) -> Result<()> {
    if app.generations.latest.receiver_count() > 0 {
        app.generations.current().await?;
    }
    Ok(())
}

/// A cache that starts empty in each generation.
pub(crate) struct PerGeneration<T>(RwLock<(i64, Arc<T>)>);

impl<T: Default> Default for PerGeneration<T> {
    fn default() -> Self {
        Self(RwLock::new((NO_GENERATION, Arc::default())))
    }
}

impl<T: Default> PerGeneration<T> {
    /// For any generation but the latest one read, what is put in serves one request and is not kept.
    pub fn at(&self, generations: &Generations, generation: i64) -> Arc<T> {
        let held = |(number, cached): &(i64, Arc<T>)| (*number == generation).then(|| cached.clone());
        if let Some(cached) = held(&self.0.read()) {
            return cached;
        }
        let mut kept = self.0.write();
        if kept.0 != generation && *generations.latest.borrow() == generation {
            *kept = (generation, Arc::default());
        }
        held(&kept).unwrap_or_default()
    }
}

/// A transaction that sees one moment of the database, for filling the caches of that moment's generation.
pub(crate) struct ConsistentRead<'a> {
    pub db: Transaction,
    pub generation: i64,
    _permit: SemaphorePermit<'a>,
}

impl<'a> ConsistentRead<'a> {
    pub async fn begin(app: &'a Store) -> Result<Self> {
        let permit = app.generations.loads.acquire().await.map_err(Error::internal)?;
        let db = app.db.begin_read().await?;
        let generation = counter::read_in(&db).await?;
        Ok(Self { db, generation, _permit: permit })
    }
}

pub(crate) struct CacheMap<Key, Value>(RwLock<HashMap<Key, Arc<Value>>>);

impl<Key, Value> Default for CacheMap<Key, Value> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<Key: Hash + Eq, Value> CacheMap<Key, Value> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<Value>>
    where
        Key: Borrow<Q>,
    {
        self.0.read().get(key).cloned()
    }

    pub fn get_or_default(&self, key: Key) -> Arc<Value>
    where
        Value: Default,
    {
        self.get(&key).unwrap_or_else(|| self.0.write().entry(key).or_default().clone())
    }

    pub async fn get_or_load(
        &self,
        key: Key,
        load: impl Future<Output = Result<Option<Value>>>,
    ) -> Result<Option<Arc<Value>>> {
        if let Some(found) = self.get(&key) {
            return Ok(Some(found));
        }
        Ok(load.await?.map(|value| self.0.write().entry(key).or_insert(Arc::new(value)).clone()))
    }
}
