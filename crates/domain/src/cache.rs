//! Settings in memory, exactly as fresh as the database.
//!
//! A request first waits for a reading of the generation counter that began after it arrived, and then uses only what
//! was cached under that number. So a revocation holds on the next request to any replica, and concurrent requests
//! share one small query.

use std::{
    borrow::Borrow,
    collections::{HashMap, HashSet},
    hash::Hash,
    sync::Arc,
};

use parking_lot::RwLock;
use sea_orm::{ConnectionTrait, DatabaseTransaction, EntityTrait, QuerySelect, Statement};
use tokio::sync::{Mutex, OnceCell, Semaphore, SemaphorePermit, watch};
use types::AgentId;

use crate::{
    App, Error, Result,
    access::KnownPartner,
    batch::Batcher,
    cards::public::PublicCards,
    db::{
        Db,
        counter::{CounterReader, READ_COUNTER},
    },
    profile::Profile,
    rows::{link, partner},
    signing::Keyring,
};

pub(crate) struct Cache {
    readings: Batcher<(), Arc<Generation>>,
    counter: Arc<Mutex<CounterReader>>,
    latest: watch::Sender<Arc<Generation>>,
    /// Leaves the cabinet some connections while many requests miss.
    fills: Semaphore,
}

/// What has been loaded since the last change.
#[derive(Default)]
pub(crate) struct Generation {
    pub number: i64,
    pub links: Shelf<String, link::Model>,
    pub partners: Shelf<String, KnownPartner>,
    pub profiles: Shelf<AgentId, Profile>,
    pub public_cards: OnceCell<PublicCards>,
    pub keyring: OnceCell<Arc<Keyring>>,
    /// Loaded at the first made-up key or link, so that a flood of them costs no queries.
    public_halves: OnceCell<HashSet<String>>,
}

impl Generation {
    pub fn rules_out(&self, public_half: &str) -> bool {
        self.public_halves.get().is_some_and(|issued| !issued.contains(public_half))
    }
}

pub(crate) struct Shelf<Key, Value>(RwLock<HashMap<Key, Arc<Value>>>);

impl<Key, Value> Default for Shelf<Key, Value> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<Key: Hash + Eq, Value> Shelf<Key, Value> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<Value>>
    where
        Key: Borrow<Q>,
    {
        self.0.read().get(key).cloned()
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

impl Cache {
    pub fn new(db: &Db) -> Self {
        let latest = watch::Sender::new(Arc::new(Generation { number: -1, ..Generation::default() }));
        let counter = Arc::new(Mutex::new(CounterReader::new(db.clone())));
        let (reader, publisher) = (counter.clone(), latest.clone());
        let readings = Batcher::start(usize::MAX, move |askers: Vec<()>| {
            let (reader, latest) = (reader.clone(), publisher.clone());
            async move {
                let number = reader.lock().await.read().await?;
                if latest.borrow().number != number {
                    latest.send_replace(Arc::new(Generation { number, ..Generation::default() }));
                }
                Ok(vec![Ok(latest.borrow().clone()); askers.len()])
            }
        });
        Self { readings, counter, latest, fills: Semaphore::new(2) }
    }

    pub async fn current(&self) -> Result<Arc<Generation>> {
        self.readings.ask(()).await
    }

    pub async fn close(&self) -> Result<()> {
        Ok(self.counter.lock().await.close().await?)
    }

    /// Waits until settings are no longer those of generation `seen`.
    pub async fn changed_since(&self, seen: i64) {
        drop(self.latest.subscribe().wait_for(|latest| latest.number != seen).await);
    }
}

/// Reads the counter on behalf of running turns and open streams, which make no requests of their own.
pub(crate) async fn watch(app: App) -> Result<()> {
    if app.cache.latest.receiver_count() > 0 {
        app.cache.current().await?;
    }
    Ok(())
}

async fn read_counter(db: &impl ConnectionTrait) -> Result<i64> {
    let query = Statement::from_string(db.get_database_backend(), READ_COUNTER);
    let row = db.query_one_raw(query).await?.ok_or_else(|| Error::internal("the installation row is missing"))?;
    Ok(row.try_get_by_index(0)?)
}

/// One moment of the database, with the cache that belongs to that moment.
pub(crate) struct Snapshot<'a> {
    app: &'a App,
    pub db: DatabaseTransaction,
    pub generation: Arc<Generation>,
    _turn: SemaphorePermit<'a>,
}

impl<'a> Snapshot<'a> {
    pub async fn take(app: &'a App) -> Result<Self> {
        let turn = app.cache.fills.acquire().await.map_err(Error::internal)?;
        let db = app.db.begin_read().await?;
        let number = read_counter(&db).await?;
        let latest = app.cache.latest.borrow().clone();
        // If a change has just slipped in, these rows serve one request and are not kept.
        let generation =
            if latest.number == number { latest } else { Arc::new(Generation { number, ..Generation::default() }) };
        Ok(Self { app, db, generation, _turn: turn })
    }

    /// None for an agent that is unknown or deleted.
    pub async fn profile(&self, agent: AgentId) -> Result<Option<Arc<Profile>>> {
        self.generation.profiles.get_or_load(agent, Profile::load(self, agent)).await
    }

    pub async fn keyring(&self) -> Result<Arc<Keyring>> {
        let load = async || Keyring::load(&self.db, &self.app.vault).await.map(Arc::new);
        self.generation.keyring.get_or_try_init(load).await.cloned()
    }

    pub async fn learn_public_halves(&self) -> Result<()> {
        let load = async || {
            let links = link::Entity::find().select_only().column(link::Column::PublicHalf);
            let keys = partner::Entity::find().select_only().column(partner::Column::PublicHalf);
            let links: Vec<String> = links.into_tuple().all(&self.db).await?;
            let keys: Vec<String> = keys.into_tuple().all(&self.db).await?;
            Ok::<_, Error>(links.into_iter().chain(keys).collect())
        };
        self.generation.public_halves.get_or_try_init(load).await.map(drop)
    }
}
