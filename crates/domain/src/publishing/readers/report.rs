//! What the stored fetches say.

use std::collections::HashMap;

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{
    AgentId, Page, PageQuery, PartnerId, Period, Timestamp,
    readers::{CardReader, FetchCount, FetchDay, Readership, Spread, VersionHolders},
};

use super::recent;
use crate::{
    Result,
    base::{paging, time::days_of},
    people::Member,
    publishing::{Publishing, cache, card_history},
    store::rows::{card_fetch, card_reader::Column, partner},
};

pub async fn readership(app: &Publishing, member: &Member, agent: AgentId, period: &Period) -> Result<Readership> {
    let version = current_version(app, member, agent).await?;
    let held = recent().filter(Column::AgentId.eq(agent)).select_only().column(Column::Version);
    let held = held.expr(Column::Reader.count()).group_by(Column::Version).order_by_desc(Column::Reader.count());
    let held: Vec<(String, i64)> = held.order_by_asc(Column::Version).into_tuple().all(&app.db.read).await?;
    Ok(Readership {
        readers: held.iter().map(|(_, readers)| readers).sum(),
        behind: held.iter().filter(|(held, _)| *held != version).map(|(_, readers)| readers).sum(),
        holders: held.into_iter().map(|(version, readers)| VersionHolders { version, readers }).collect(),
        spread: spread(app, agent, &version).await?,
        days: fetch_days(app, agent, period).await?,
        version,
    })
}

async fn current_version(app: &Publishing, member: &Member, agent: AgentId) -> Result<String> {
    Ok(cache::own_agent(app, member, agent).await?.card(app, Timestamp::now()).version.to_string())
}

async fn spread(app: &Publishing, agent: AgentId, version: &str) -> Result<Option<Spread>> {
    let db = &app.db.read;
    let Some(changed_at) = card_history::last_changed_at(db, agent).await? else { return Ok(None) };
    let earlier = recent().filter(Column::AgentId.eq(agent)).filter(Column::FirstSeenAt.lt(changed_at));
    let earlier = earlier.select_only().expr(Column::Reader.count());
    let readers: Option<i64> = earlier.clone().into_tuple().one(db).await?;
    let reached = earlier.filter(Column::Version.eq(version)).expr(Column::VersionSince.max());
    let (reached, last): (i64, Option<Timestamp>) = reached.into_tuple().one(db).await?.unwrap_or_default();
    // A card that moved back reaches some readers at once: they never saw it move.
    let took_millis = last.map(|last| Ord::max(last.0 - changed_at.0, 0));
    Ok(Some(Spread { changed_at, readers: readers.unwrap_or(0), reached, took_millis }))
}

async fn fetch_days(app: &Publishing, agent: AgentId, period: &Period) -> Result<Vec<FetchDay>> {
    use card_fetch::Column::{AgentId, Day, Presented, Served};
    let days = days_of(period)?;
    let counts = card_fetch::Entity::find().filter(AgentId.eq(agent)).filter(Day.gte(days[0]));
    let counts = counts.order_by_asc(Day).order_by_asc(Served).order_by_asc(Presented).all(&app.db.read).await?;
    let mut days: Vec<_> =
        days.into_iter().map(|day| FetchDay { day, fetches: 0, unchanged: 0, versions: Vec::new() }).collect();
    for card_fetch::Model { day, served, presented, fetches, .. } in counts {
        let Ok(index) = days.binary_search_by_key(&day, |day| day.day) else { continue };
        let day = &mut days[index];
        day.fetches += fetches;
        day.unchanged += if served == presented { fetches } else { 0 };
        day.versions.push(FetchCount { served, presented, fetches });
    }
    Ok(days)
}

/// The readers of the last 30 days, last seen first.
pub async fn list(app: &Publishing, member: &Member, agent: AgentId, query: &PageQuery) -> Result<Page<CardReader>> {
    let version = current_version(app, member, agent).await?;
    let limit = paging::limit(query)?;
    let mut found = recent().filter(Column::AgentId.eq(agent));
    let by_column = paging::matching(query, &[Column::Reader, Column::Software, Column::Version])?;
    if !by_column.is_empty() {
        let named = member.rows::<partner::Entity>();
        let named = named.filter(paging::matching(query, &[partner::Column::Name])?);
        let named = named.select_only().column(partner::Column::Id).into_query();
        found = found.filter(Condition::any().add(by_column).add(Column::PartnerId.in_subquery(named)));
    }
    let order = (Column::LastSeenAt.into_expr(), Column::Reader);
    let found = paging::latest_first(found, order, paging::time_cursor::<String>(query)?).limit(limit as u64 + 1);
    let page =
        paging::cut(found.all(&app.db.read).await?, limit, |last| paging::cursor_at(last.last_seen_at, &last.reader));

    let partners: Vec<PartnerId> = page.items.iter().filter_map(|reader| reader.partner_id).collect();
    let partners = partner::Entity::find().filter(partner::Column::Id.is_in(partners)).all(&app.db.read).await?;
    let mut names: HashMap<_, _> = partners.into_iter().map(|partner| (partner.id, partner.name)).collect();
    Ok(page.map(|row| CardReader {
        id: row.reader,
        partner: row.partner_id,
        partner_name: row.partner_id.and_then(|partner| names.remove(&partner)),
        software: row.software,
        behind: row.version != version,
        version: row.version,
        presented: row.presented,
        fetches: row.fetches,
        first_seen_at: row.first_seen_at,
        last_seen_at: row.last_seen_at,
    }))
}
