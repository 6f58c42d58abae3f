//! Cards that anyone may read, and the one of them that is the origin's own.

use std::{collections::HashSet, sync::Arc};

use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, Select,
    sea_query::Expr,
};
use types::{
    AgentId, Page, PageQuery, Timestamp,
    agents::AgentState,
    cards::{CardAccess, OriginCard, PublicCard},
};

use crate::{
    App, Error, Result,
    access::Member,
    cache::Snapshot,
    change::{Change, Line},
    paging,
    profile::Profile,
    rows::{agent, installation},
};

/// How long a cache may reuse a public card without asking, in seconds.
pub const MAX_AGE: u32 = 600;
/// How much longer it may hand that copy out while it asks again, in seconds.
pub const STALE_AGE: u32 = 3600;

/// Someone who asked for a card that anyone may read. They may read that card, and nothing else.
pub struct Passerby(Arc<Profile>);

#[derive(Clone, Copy)]
pub enum PublicAddress {
    Origin,
    Endpoint(AgentId),
}

/// All of one generation, so that a made-up id costs no query and takes as long as a private agent's.
pub(crate) struct PublicCards {
    agents: HashSet<AgentId>,
    origin: Option<AgentId>,
}

impl PublicCards {
    async fn load(db: &impl ConnectionTrait) -> Result<Self> {
        let agents: Vec<AgentId> = served().select_only().column(agent::Column::Id).into_tuple().all(db).await?;
        Ok(Self { agents: agents.into_iter().collect(), origin: origin_agent(db).await? })
    }

    fn at(&self, address: PublicAddress) -> Option<AgentId> {
        let agent = match address {
            PublicAddress::Origin => self.origin?,
            PublicAddress::Endpoint(agent) => agent,
        };
        self.agents.contains(&agent).then_some(agent)
    }
}

impl Passerby {
    /// None wherever no public card is, whatever else may be there.
    pub async fn check(app: &App, address: PublicAddress) -> Result<Option<Self>> {
        let generation = app.cache.current().await?;
        match generation.public_cards.get().map(|public| public.at(address)) {
            Some(None) => Ok(None),
            Some(Some(agent)) if let Some(profile) = generation.profiles.get(&agent) => Ok(Some(Self(profile))),
            // Boxed, so that the cached path does not carry this future's size.
            _ => Box::pin(Self::load(app, address)).await,
        }
    }

    async fn load(app: &App, address: PublicAddress) -> Result<Option<Self>> {
        let snapshot = Snapshot::take(app).await?;
        let public = snapshot.generation.public_cards.get_or_try_init(|| PublicCards::load(&snapshot.db)).await?;
        let Some(agent) = public.at(address) else { return Ok(None) };
        Ok(snapshot.profile(agent).await?.map(Self))
    }

    pub fn agent(&self) -> AgentId {
        self.0.agent.id
    }

    pub(super) fn profile(&self) -> &Profile {
        &self.0
    }
}

/// A card that turns private also stops being the origin's: only the operator can make it that again.
pub async fn set(app: &App, member: &Member, agent: AgentId, access: CardAccess) -> Result<CardAccess> {
    let change = Change::begin(&app.db, member).await?;
    let agent = member.agent(change.db(), agent).await?;
    if agent.card_public == access.public {
        return Ok(access);
    }
    if origin_agent(change.db()).await? == Some(agent.id) {
        store_origin(&change, None).await?;
    }
    let line = Line::new(if access.public { "card.made_public" } else { "card.made_private" }, agent.id.0, &agent.name);
    let (card_public, updated_at) = (Set(access.public), Set(Timestamp::now()));
    agent::ActiveModel { card_public, updated_at, ..agent.into() }.update(change.db()).await?;
    change.commit(line).await?;
    Ok(access)
}

/// The cards of every team that the operator can make the origin's own.
pub async fn list(app: &App, member: &Member, query: &PageQuery) -> Result<Page<PublicCard>> {
    member.require_operator()?;
    let found = served().filter(paging::matching(query, &[agent::Column::Name])?);
    let page = paging::newest_first(&app.db.read, found, agent::Column::Id, query).await?;
    Ok(page.map(|agent| PublicCard { agent: agent.id, url: url(app, agent.id), name: agent.name }))
}

pub async fn origin(app: &App, member: &Member) -> Result<OriginCard> {
    member.require_operator()?;
    Ok(OriginCard { agent: Passerby::check(app, PublicAddress::Origin).await?.map(|passerby| passerby.agent()) })
}

pub async fn set_origin(app: &App, member: &Member, origin: OriginCard) -> Result<OriginCard> {
    member.require_operator()?;
    let change = Change::begin(&app.db, member).await?;
    let line = match (origin.agent, origin_agent(change.db()).await?) {
        (Some(chosen), before) => {
            let agent = served().filter(agent::Column::Id.eq(chosen)).one(change.db()).await?;
            let refusal = || Error::invalid("agent", "Choose an agent that is on, and whose card anyone may read.");
            let agent = agent.ok_or_else(refusal)?;
            (before != Some(chosen)).then(|| Line::new("origin_card.chosen", agent.id.0, &agent.name))
        }
        (None, before) => before.map(|agent| Line::new("origin_card.cleared", agent.0, "The origin's card")),
    };
    if let Some(line) = line {
        store_origin(&change, origin.agent).await?;
        change.commit(line).await?;
    }
    Ok(origin)
}

pub(super) fn url(app: &App, agent: AgentId) -> String {
    format!("{}/.well-known/agent-card.json", app.settings.public_url.door(agent))
}

pub(super) async fn origin_agent(db: &impl ConnectionTrait) -> Result<Option<AgentId>> {
    Ok(installation::Entity::find().one(db).await?.and_then(|row| row.origin_agent_id))
}

async fn store_origin(change: &Change, agent: Option<AgentId>) -> Result<()> {
    let store = installation::Entity::update_many().col_expr(installation::Column::OriginAgentId, Expr::value(agent));
    store.exec(change.db()).await?;
    Ok(())
}

/// The agents whose card anyone gets right now.
fn served() -> Select<agent::Entity> {
    // The bare column is the condition of the partial index.
    let public = agent::Entity::find().filter(Expr::col(agent::Column::CardPublic));
    public.filter(agent::Column::State.eq(AgentState::On)).filter(agent::Column::DeletedAt.is_null())
}
