//! What the link and the door need, cached for one generation of the settings.

use std::{collections::HashSet, sync::Arc};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect};
use tokio::sync::OnceCell;
use types::AgentId;

use super::{AgentSnapshot, Publishing, public_agents::PublicAgents, signing::Keyring};
use crate::{
    Error, Result,
    people::Member,
    store::{
        cache::{CacheMap, ConsistentRead},
        rows::{grant, link, partner},
    },
};

/// What has been loaded since the last change.
#[derive(Default)]
pub(super) struct Cached {
    /// By public half, as are the partners.
    pub links: CacheMap<String, link::Model>,
    pub partners: CacheMap<String, KnownPartner>,
    pub agents: CacheMap<AgentId, AgentSnapshot>,
    pub public_agents: OnceCell<PublicAgents>,
    pub keyring: OnceCell<Arc<Keyring>>,
    /// Loaded at the first made-up key or link, so that a flood of them costs no queries.
    public_halves: OnceCell<HashSet<String>>,
}

impl Cached {
    /// The current generation, and its cache.
    pub async fn current(app: &Publishing) -> Result<(i64, Arc<Self>)> {
        let generation = app.generations.current().await?;
        Ok((generation, app.cached.at(&app.generations, generation)))
    }

    pub fn rules_out(&self, public_half: &str) -> bool {
        self.public_halves.get().is_some_and(|issued| !issued.contains(public_half))
    }
}

/// None for an agent that is unknown or deleted. The caller must have checked that it may be used.
pub(crate) async fn agent(app: &Publishing, id: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
    match Cached::current(app).await?.1.agents.get(&id) {
        Some(snapshot) => Ok(Some(snapshot)),
        None => CacheLoader::begin(app).await?.agent(id).await,
    }
}

/// One of the agents of the member's team, as the link and the door see it.
pub(crate) async fn own_agent(app: &Publishing, member: &Member, id: AgentId) -> Result<Arc<AgentSnapshot>> {
    let found = agent(app, id).await?;
    found.filter(|snapshot| snapshot.agent.team_id == member.team()).ok_or_else(|| Error::not_found("agent"))
}

/// Loads what the cache lacks, all from one moment of the database.
pub(super) struct CacheLoader<'a> {
    app: &'a Publishing,
    read: ConsistentRead<'a>,
    cached: Arc<Cached>,
}

impl<'a> CacheLoader<'a> {
    pub async fn begin(app: &'a Publishing) -> Result<Self> {
        let read = ConsistentRead::begin(app).await?;
        Ok(Self { app, cached: app.cached.at(&app.generations, read.generation), read })
    }

    pub async fn agent(&self, id: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
        let load = async { AgentSnapshot::load(&self.read, id, self.keyring().await?).await };
        self.cached.agents.get_or_load(id, load).await
    }

    pub async fn link(&self, public_half: &str) -> Result<Option<Arc<link::Model>>> {
        let row = link::Entity::find().filter(link::Column::PublicHalf.eq(public_half));
        let found = self.cached.links.get_or_load(public_half.into(), async { Ok(row.one(&self.read.db).await?) });
        self.noting_a_miss(found.await?).await
    }

    pub async fn partner(&self, public_half: &str) -> Result<Option<Arc<KnownPartner>>> {
        let found =
            self.cached.partners.get_or_load(public_half.into(), KnownPartner::load(&self.read.db, public_half));
        self.noting_a_miss(found.await?).await
    }

    pub async fn public_agents(&self) -> Result<&PublicAgents> {
        self.cached.public_agents.get_or_try_init(|| PublicAgents::load(&self.read.db)).await
    }

    pub async fn keyring(&self) -> Result<Arc<Keyring>> {
        let load = async || Keyring::load(&self.read.db, &self.app.vault).await.map(Arc::new);
        self.cached.keyring.get_or_try_init(load).await.cloned()
    }

    /// After a miss, loads every public half that was issued, for [`Cached::rules_out`].
    async fn noting_a_miss<T>(&self, found: Option<T>) -> Result<Option<T>> {
        let load = async || {
            let links = link::Entity::find().select_only().column(link::Column::PublicHalf);
            let keys = partner::Entity::find().select_only().column(partner::Column::PublicHalf);
            let links: Vec<String> = links.into_tuple().all(&self.read.db).await?;
            let keys: Vec<String> = keys.into_tuple().all(&self.read.db).await?;
            Ok::<_, Error>(links.into_iter().chain(keys).collect())
        };
        if found.is_none() {
            self.cached.public_halves.get_or_try_init(load).await?;
        }
        Ok(found)
    }
}

/// A partner with the agents that it may call.
pub(crate) struct KnownPartner {
    pub row: partner::Model,
    pub agents: HashSet<AgentId>,
}

impl KnownPartner {
    async fn load(db: &impl ConnectionTrait, public_half: &str) -> Result<Option<Self>> {
        let found = partner::Entity::find().filter(partner::Column::PublicHalf.eq(public_half)).one(db).await?;
        let Some(row) = found else { return Ok(None) };
        let grants = grant::Entity::find().filter(grant::Column::PartnerId.eq(row.id)).all(db).await?;
        Ok(Some(Self { row, agents: grants.iter().map(|grant| grant.agent_id).collect() }))
    }
}
