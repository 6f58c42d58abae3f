//! Every version that a card has had, and what differs between two.

mod patch;
mod recording;
mod storage;

use a2a_client::{card::Card, diff};
pub(crate) use recording::{record_change, record_start};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};
pub(crate) use storage::has_skill;
use types::{
    AgentId, Page, PageQuery, Timestamp,
    cards::{CardVersion, DiffQuery, VersionDiff},
};

use super::card_document;
use crate::{
    Error, Result,
    base::paging,
    people::Member,
    publishing::Publishing,
    store::{
        db::Transaction,
        rows::{card_version, card_version::Column},
    },
};

/// A version without its document.
#[derive(Clone, DerivePartialModel)]
#[sea_orm(entity = "card_version::Entity")]
struct VersionHead {
    number: i64,
    version: String,
    at: Timestamp,
    actor: String,
    action: String,
    subject: String,
}

impl From<VersionHead> for CardVersion {
    fn from(VersionHead { number, version, at, actor, action, subject }: VersionHead) -> Self {
        Self { number, version, at, actor, action, subject }
    }
}

/// Newest first.
pub async fn list(app: &Publishing, member: &Member, agent: AgentId, query: &PageQuery) -> Result<Page<CardVersion>> {
    let agent = member.find(&app.db.read, agent).await?;
    let limit = paging::limit(query)?;
    let searched = [Column::Version, Column::Actor, Column::Action, Column::Subject];
    let mut found = newest_first(agent.id).filter(paging::matching(query, &searched)?);
    if let Some(cursor) = query.cursor.as_deref().filter(|cursor| !cursor.is_empty()) {
        found = found.filter(Column::Number.lt(cursor.parse::<i64>().map_err(|_| paging::bad_cursor())?));
    }
    let entries: Vec<VersionHead> = found.limit(limit as u64 + 1).into_partial_model().all(&app.db.read).await?;
    Ok(paging::cut(entries, limit, |last| last.number.to_string()).map(CardVersion::from))
}

/// The oldest version, having none before it, is compared with itself.
pub async fn diff(app: &Publishing, member: &Member, agent: AgentId, query: &DiffQuery) -> Result<VersionDiff> {
    let db = &app.db.begin_read().await?;
    let agent = member.find(db, agent).await?.id;
    let missing = || Error::not_found("version of this card");
    let numbered = |number| newest_first(agent).filter(Column::Number.eq(number));
    let head = |found: Select<card_version::Entity>| found.into_partial_model::<VersionHead>().one(db);
    let to = head(query.to.map_or_else(|| newest_first(agent), numbered)).await?.ok_or_else(missing)?;
    let from = match query.from {
        Some(number) => head(numbered(number)).await?.ok_or_else(missing)?,
        None => head(numbered(to.number - 1)).await?.unwrap_or_else(|| to.clone()),
    };
    let (old, new) = (open(db, agent, &from).await?, open(db, agent, &to).await?);
    Ok(VersionDiff { from: from.into(), to: to.into(), diff: diff::between(&old, &new) })
}

/// None for a card that is still as it began.
pub(crate) async fn last_changed_at(db: &impl ConnectionTrait, agent: AgentId) -> Result<Option<Timestamp>> {
    let changes = newest_first(agent).filter(Column::Number.gt(1));
    Ok(changes.select_only().column(Column::At).into_tuple().one(db).await?)
}

fn newest_first(agent: AgentId) -> Select<card_version::Entity> {
    card_version::Entity::find().filter(Column::AgentId.eq(agent)).order_by_desc(Column::Number)
}

async fn open(db: &Transaction, agent: AgentId, version: &VersionHead) -> Result<Card> {
    card_document::read(storage::document(db, agent, version.number).await?)
}
