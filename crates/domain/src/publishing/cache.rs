//! What the link and the door need, cached until a change touches it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect};
use types::{AgentId, ConsentId, TeamId, channels::Channel};

use super::{AgentSnapshot, Publishing, public_agents::PublicAgents, signing::Keyring};
use crate::{
    Error, Result,
    base::addresses::Networks,
    people::Member,
    store::{
        cache::{CacheMap, Cacheable, ConsistentRead},
        generations::{Generations, StaleAfter},
        rows::{agent, binding, consent, grant, link, partner},
    },
};

#[derive(Default)]
pub(super) struct Caches {
    /// By public half, as are the partners.
    links: CacheMap<String, KnownLink>,
    partners: CacheMap<String, KnownPartner>,
    agents: CacheMap<AgentId, AgentSnapshot>,
    public_agents: CacheMap<(), PublicAgents>,
    website_agents: CacheMap<(), WebsiteAgents>,
    oauth_bindings: CacheMap<(), OauthBindings>,
    keyring: CacheMap<(), Keyring>,
    /// Loaded at the first made-up key or link, so that a flood of them costs no queries.
    public_halves: CacheMap<(), PublicHalves>,
}

/// The caches after a reading of the counter. What they lack, a [`CacheLoader`] has.
pub(super) struct Cached<'a> {
    caches: &'a Caches,
    generations: &'a Generations,
}

impl<'a> Cached<'a> {
    pub async fn current(app: &'a Publishing) -> Result<Self> {
        app.generations.for_request().await?;
        Ok(Self { caches: &app.caches, generations: &app.generations })
    }

    pub fn link(&self, public_half: &str) -> Option<Arc<KnownLink>> {
        self.caches.links.get(self.generations, public_half)
    }

    pub fn partner(&self, public_half: &str) -> Option<Arc<KnownPartner>> {
        self.caches.partners.get(self.generations, public_half)
    }

    pub fn agent(&self, id: AgentId) -> Option<Arc<AgentSnapshot>> {
        self.caches.agents.get(self.generations, &id)
    }

    pub fn public_agents(&self) -> Option<Arc<PublicAgents>> {
        self.caches.public_agents.get(self.generations, &())
    }

    pub fn website_agents(&self) -> Option<Arc<WebsiteAgents>> {
        self.caches.website_agents.get(self.generations, &())
    }

    pub fn keyring(&self) -> Option<Arc<Keyring>> {
        self.caches.keyring.get(self.generations, &())
    }

    pub fn rules_out(&self, public_half: &str) -> bool {
        self.caches.public_halves.get(self.generations, &()).is_some_and(|issued| !issued.0.contains(public_half))
    }
}

pub(super) async fn forget_stale(app: Publishing) -> Result<()> {
    app.caches.links.forget_stale(&app.generations);
    app.caches.partners.forget_stale(&app.generations);
    app.caches.agents.forget_stale(&app.generations);
    Ok(())
}

/// None for an agent that is unknown or deleted. The caller must have checked that it may be used.
pub(crate) async fn agent(app: &Publishing, id: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
    match Cached::current(app).await?.agent(id) {
        Some(snapshot) => Ok(Some(snapshot)),
        None => CacheLoader::begin(app).await?.agent(id).await,
    }
}

/// One of the agents of the member's team, as the link and the door see it.
pub(crate) async fn own_agent(app: &Publishing, member: &Member, id: AgentId) -> Result<Arc<AgentSnapshot>> {
    let found = agent(app, id).await?;
    found.filter(|snapshot| snapshot.agent.team_id == member.team()).ok_or_else(|| Error::not_found("agent"))
}

pub(super) async fn oauth_bindings(app: &Publishing) -> Result<Arc<OauthBindings>> {
    if let Some(known) = app.caches.oauth_bindings.get(Cached::current(app).await?.generations, &()) {
        return Ok(known);
    }
    let loader = CacheLoader::begin(app).await?;
    loader.only(&app.caches.oauth_bindings, OauthBindings::load(&loader.read.db)).await
}

/// Loads what the caches lack, all from one state of the database.
pub(super) struct CacheLoader<'a> {
    app: &'a Publishing,
    read: ConsistentRead<'a>,
}

impl<'a> CacheLoader<'a> {
    pub async fn begin(app: &'a Publishing) -> Result<Self> {
        Ok(Self { app, read: ConsistentRead::begin(app).await? })
    }

    pub async fn agent(&self, id: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
        let load = async { AgentSnapshot::load(&self.read.db, id, self.keyring().await?).await };
        self.app.caches.agents.get_or_load(&self.read, id, load).await
    }

    pub async fn link(&self, public_half: &str) -> Result<Option<Arc<KnownLink>>> {
        let load = KnownLink::load(&self.read.db, public_half);
        self.noting_a_miss(self.app.caches.links.get_or_load(&self.read, public_half.into(), load).await?).await
    }

    pub async fn partner(&self, public_half: &str) -> Result<Option<Arc<KnownPartner>>> {
        let load = KnownPartner::load(&self.read.db, public_half);
        self.noting_a_miss(self.app.caches.partners.get_or_load(&self.read, public_half.into(), load).await?).await
    }

    pub async fn public_agents(&self) -> Result<Arc<PublicAgents>> {
        self.only(&self.app.caches.public_agents, PublicAgents::load(&self.read.db)).await
    }

    pub async fn website_agents(&self) -> Result<Arc<WebsiteAgents>> {
        self.only(&self.app.caches.website_agents, WebsiteAgents::load(&self.read.db)).await
    }

    pub async fn keyring(&self) -> Result<Arc<Keyring>> {
        self.only(&self.app.caches.keyring, Keyring::load(&self.read.db, &self.app.vault)).await
    }

    async fn only<T: Cacheable>(
        &self,
        cache: &CacheMap<(), T>,
        load: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let found = cache.get_or_load(&self.read, (), async { load.await.map(Some) }).await?;
        found.ok_or_else(|| Error::internal("a cache lost its only value"))
    }

    /// After a miss, loads every public half that was issued, for [`Cached::rules_out`].
    async fn noting_a_miss<T>(&self, found: Option<T>) -> Result<Option<T>> {
        if found.is_none() {
            self.only(&self.app.caches.public_halves, PublicHalves::load(&self.read.db)).await?;
        }
        Ok(found)
    }
}

struct PublicHalves(HashSet<String>);

impl PublicHalves {
    async fn load(db: &impl ConnectionTrait) -> Result<Self> {
        let links = link::Entity::find().select_only().column(link::Column::PublicHalf);
        let keys = partner::Entity::find().select_only().column(partner::Column::PublicHalf);
        let links: Vec<String> = links.into_tuple().all(db).await?;
        let keys: Vec<String> = keys.into_tuple().all(db).await?;
        Ok(Self(links.into_iter().chain(keys).collect()))
    }
}

/// The agents that are published on a website, so that a flood of made-up ids costs no queries.
pub(super) struct WebsiteAgents(pub HashSet<AgentId>);

impl WebsiteAgents {
    async fn load(db: &impl ConnectionTrait) -> Result<Self> {
        let bindings = binding::Entity::find().filter(binding::Column::Channel.eq(Channel::Website));
        let agents: Vec<AgentId> = bindings.select_only().column(binding::Column::AgentId).into_tuple().all(db).await?;
        Ok(Self(agents.into_iter().collect()))
    }
}

/// The agents whose binding has OAuth on, by channel. A channel that has none is left out.
pub(super) struct OauthBindings(pub HashMap<Channel, HashSet<AgentId>>);

impl OauthBindings {
    async fn load(db: &impl ConnectionTrait) -> Result<Self> {
        let bindings = binding::Entity::find().filter(binding::Column::Oauth.eq(true));
        let mut agents = HashMap::<_, HashSet<_>>::new();
        for row in bindings.all(db).await? {
            agents.entry(row.channel).or_default().insert(row.agent_id);
        }
        Ok(Self(agents))
    }
}

pub(super) struct KnownLink {
    pub row: link::Model,
    team: TeamId,
}

impl KnownLink {
    async fn load(db: &impl ConnectionTrait, public_half: &str) -> Result<Option<Self>> {
        let found = link::Entity::find().filter(link::Column::PublicHalf.eq(public_half)).one(db).await?;
        let Some(row) = found else { return Ok(None) };
        let team = agent::Entity::find_by_id(row.agent_id).select_only().column(agent::Column::TeamId);
        Ok(team.into_tuple().one(db).await?.map(|team| Self { row, team }))
    }
}

/// A partner with the agents that it may call.
pub(crate) struct KnownPartner {
    pub row: partner::Model,
    pub agents: HashSet<AgentId>,
    /// Those that have not been ended, so that a token is checked without a read.
    pub consents: HashSet<ConsentId>,
    pub networks: Networks,
}

impl KnownPartner {
    async fn load(db: &impl ConnectionTrait, public_half: &str) -> Result<Option<Self>> {
        let found = partner::Entity::find().filter(partner::Column::PublicHalf.eq(public_half)).one(db).await?;
        let Some(row) = found else { return Ok(None) };
        let grants = grant::Entity::find().filter(grant::Column::PartnerId.eq(row.id)).all(db).await?;
        let consents = consent::Entity::find().filter(consent::Column::PartnerId.eq(row.id));
        let consents: Vec<ConsentId> = consents.select_only().column(consent::Column::Id).into_tuple().all(db).await?;
        Ok(Some(Self {
            agents: grants.iter().map(|grant| grant.agent_id).collect(),
            consents: consents.into_iter().collect(),
            networks: Networks::of(&row.allowed_networks.parse()?)?,
            row,
        }))
    }
}

impl Cacheable for KnownLink {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Team(self.team)
    }
}

impl Cacheable for KnownPartner {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::TeamOrRow(self.row.team_id, self.row.id.0)
    }
}

impl Cacheable for AgentSnapshot {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Team(self.agent.team_id)
    }
}

impl Cacheable for Keyring {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::NoOther
    }
}

impl Cacheable for PublicAgents {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Any
    }
}

impl Cacheable for WebsiteAgents {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Any
    }
}

impl Cacheable for OauthBindings {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Any
    }
}

impl Cacheable for PublicHalves {
    fn stale_after(&self) -> StaleAfter {
        StaleAfter::Any
    }
}
