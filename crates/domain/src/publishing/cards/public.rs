//! Cards that anyone may read, and the one of them that is the origin's own.

use sea_orm::{ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, sea_query::Expr};
use types::{
    AgentId, Page, PageQuery, Timestamp,
    cards::{CardAccess, OriginCard, PublicCard},
};

use crate::{
    Error, Result,
    base::paging,
    people::Member,
    publishing::{
        Publishing,
        access::{PublicAddress, PublicReader},
        public_agents::{origin_agent, served},
    },
    store::{
        change::{AuditEntry, Change},
        rows::{agent, installation},
    },
};

/// How long a cache may reuse a public card without asking, in seconds.
pub const MAX_AGE: u32 = 600;
/// How much longer it may hand that copy out while it asks again, in seconds.
pub const STALE_AGE: u32 = 3600;

/// A card that turns private also stops being the origin's: only the operator can make it that again.
pub async fn set(app: &Publishing, member: &Member, agent: AgentId, access: CardAccess) -> Result<CardAccess> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), agent).await?;
    let entry = edit(&change, agent, &access).await?;
    change.commit_all(Vec::from_iter(entry)).await?;
    Ok(access)
}

/// Returns the entry for the audit, unless the card is so already.
pub(crate) async fn edit(change: &Change, agent: agent::Model, access: &CardAccess) -> Result<Option<AuditEntry>> {
    if agent.card_public == access.public {
        return Ok(None);
    }
    if origin_agent(change.db()).await? == Some(agent.id) {
        store_origin(change, None).await?;
    }
    let line =
        AuditEntry::new(if access.public { "card.made_public" } else { "card.made_private" }, agent.id.0, &agent.name);
    let (card_public, updated_at) = (Set(access.public), Set(Timestamp::now()));
    agent::ActiveModel { card_public, updated_at, ..agent.into() }.update(change.db()).await?;
    Ok(Some(line))
}

/// The cards of every team that the operator can make the origin's own.
pub async fn list(app: &Publishing, member: &Member, query: &PageQuery) -> Result<Page<PublicCard>> {
    member.require_operator()?;
    let found = served().filter(paging::matching(query, &[agent::Column::Name])?);
    let page = paging::newest_first(&app.db.read, found, agent::Column::Id, query).await?;
    Ok(page.map(|agent| PublicCard { agent: agent.id, url: url(app, agent.id), name: agent.name }))
}

pub async fn origin(app: &Publishing, member: &Member) -> Result<OriginCard> {
    member.require_operator()?;
    Ok(OriginCard { agent: PublicReader::check(app, PublicAddress::Origin).await?.map(|reader| reader.agent()) })
}

/// The name of the chosen agent, also while it is off and its card is not served.
pub async fn chosen_as_origin(app: &Publishing, member: &Member) -> Result<Option<String>> {
    member.require_operator()?;
    let Some(chosen) = origin_agent(&app.db.read).await? else { return Ok(None) };
    let agent = agent::Entity::find_by_id(chosen).filter(agent::Column::DeletedAt.is_null());
    Ok(agent.one(&app.db.read).await?.map(|agent| agent.name))
}

pub async fn set_origin(app: &Publishing, member: &Member, origin: OriginCard) -> Result<OriginCard> {
    member.require_operator()?;
    let change = member.begin_change(app).await?;
    let line = match (origin.agent, origin_agent(change.db()).await?) {
        (Some(chosen), before) => {
            let agent = served().filter(agent::Column::Id.eq(chosen)).one(change.db()).await?;
            let refusal = || Error::invalid("agent", "Choose an agent that is on, and whose card anyone may read.");
            let agent = agent.ok_or_else(refusal)?;
            (before != Some(chosen)).then(|| AuditEntry::new("origin_card.chosen", agent.id.0, &agent.name))
        }
        (None, before) => before.map(|agent| AuditEntry::new("origin_card.cleared", agent.0, "The origin's card")),
    };
    if let Some(line) = line {
        store_origin(&change, origin.agent).await?;
        change.commit(line).await?;
    }
    Ok(origin)
}

pub(super) fn url(app: &Publishing, agent: AgentId) -> String {
    format!("{}/.well-known/agent-card.json", app.settings.public_url.door(agent))
}

async fn store_origin(change: &Change, agent: Option<AgentId>) -> Result<()> {
    let store = installation::Entity::update_many().col_expr(installation::Column::OriginAgentId, Expr::value(agent));
    store.exec(change.db()).await?;
    Ok(())
}
