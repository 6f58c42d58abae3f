//! Writing the counted fetches, and forgetting the old ones.

use std::collections::{BTreeMap, HashSet};

use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use types::{AgentId, Timestamp};

use super::{
    REMEMBERED,
    counting::{FetchKind, Presented, Reader, Tallies, Tally},
};
use crate::{
    Result,
    base::time::{DAY, MOST_DAYS},
    publishing::Publishing,
    store::{
        db::Transaction,
        rows::{card_fetch, card_reader, card_version},
    },
};

/// Readers without a key that are kept for one card. Partners are always kept.
const MOST_ANONYMOUS: u64 = 1_000;
/// Messages wait for the writer too, so it is given back after about this many rows.
const ROWS_AT_ONCE: usize = 500;

pub(crate) async fn flush(app: Publishing) -> Result<()> {
    let mut waiting: Vec<(AgentId, Tallies)> = app.fetches.take().into_iter().collect();
    while !waiting.is_empty() {
        let mut rows = 0;
        let has_room = |(_, tallies): &&(AgentId, Tallies)| {
            let had_room = rows < ROWS_AT_ONCE;
            rows += tallies.len();
            had_room
        };
        let cards = waiting.iter().take_while(has_room).count();
        if let Err(error) = store(&app, &waiting[..cards]).await {
            waiting.iter().for_each(|(agent, tallies)| app.fetches.put_back(*agent, tallies));
            return Err(error);
        }
        waiting.drain(..cards);
    }
    Ok(())
}

async fn store(app: &Publishing, cards: &[(AgentId, Tallies)]) -> Result<()> {
    let mut tallies: Vec<(AgentId, FetchKind, Tally)> =
        cards.iter().flat_map(|(agent, tallies)| tallies.iter().map(|(kind, tally)| (*agent, *kind, *tally))).collect();
    tallies.sort_unstable_by_key(|(.., tally)| tally.last_sequence);
    replace_unknown_versions(app, &mut tallies).await?;

    // Ordered maps, so that replicas lock the rows in one order.
    let mut counts: BTreeMap<_, i64> = BTreeMap::new();
    let mut readers: BTreeMap<_, card_reader::Model> = BTreeMap::new();
    for (agent, kind, tally) in tallies {
        *counts
            .entry((agent, tally.last_at.day(), kind.served.to_string(), kind.presented.to_string()))
            .or_default() += tally.fetches;
        let Some(mut seen) = reader_row(app, agent, kind, tally) else { continue };
        let key = (agent, seen.reader.clone());
        if let Some(before) = readers.get(&key) {
            seen.fetches += before.fetches;
            seen.first_seen_at = Ord::min(seen.first_seen_at, before.first_seen_at);
            if before.version == seen.version {
                seen.version_since = Ord::min(seen.version_since, before.version_since);
            }
        }
        readers.insert(key, seen);
    }
    let counts = counts.into_iter().map(|((agent_id, day, served, presented), fetches)| card_fetch::Model {
        agent_id,
        day,
        served,
        presented,
        fetches,
    });

    let db = app.db.begin_write().await?;
    add_counts(&db, counts.collect()).await?;
    add_readers(&db, &readers.into_values().collect::<Vec<_>>()).await?;
    evict_anonymous(&db, cards.iter().map(|(agent, _)| *agent).collect()).await?;
    Ok(db.commit().await?)
}

/// A reader can present anything, and only versions that the card has had may become rows.
async fn replace_unknown_versions(app: &Publishing, tallies: &mut [(AgentId, FetchKind, Tally)]) -> Result<()> {
    use card_version::Column::{AgentId as Agent, Version};
    let is_other = |kind: &FetchKind| matches!(kind.presented, Presented::Version(version) if version != kind.served);
    let claims: Vec<_> = tallies.iter_mut().filter(|(_, kind, _)| is_other(kind)).collect();
    if claims.is_empty() {
        return Ok(());
    }
    let known = card_version::Entity::find()
        .filter(Agent.is_in(claims.iter().map(|(agent, ..)| *agent).collect::<HashSet<_>>()))
        .filter(Version.is_in(claims.iter().map(|(_, kind, _)| kind.presented.to_string()).collect::<HashSet<_>>()));
    let known: Vec<(AgentId, String)> =
        known.select_only().columns([Agent, Version]).into_tuple().all(&app.db.read).await?;
    let known: HashSet<_> = known.into_iter().collect();
    for (agent, kind, _) in claims {
        if !known.contains(&(*agent, kind.presented.to_string())) {
            kind.presented = Presented::Unknown;
        }
    }
    Ok(())
}

fn reader_row(app: &Publishing, agent: AgentId, kind: FetchKind, tally: Tally) -> Option<card_reader::Model> {
    let (reader, partner_id) = match kind.reader {
        Reader::Partner(partner) => (partner.to_string(), Some(partner)),
        // With the agent in it, nobody can follow a reader from one card to another.
        Reader::Anonymous(address, software) => {
            (app.vault.pseudonym(format!("{agent} {address} {}", software.as_str()).as_bytes()), None)
        }
        Reader::Others => return None,
    };
    Some(card_reader::Model {
        agent_id: agent,
        reader,
        partner_id,
        software: tally.software.as_str().into(),
        version: kind.served.to_string(),
        version_since: tally.first_at,
        presented: kind.presented.to_string(),
        fetches: tally.fetches,
        first_seen_at: tally.first_at,
        last_seen_at: tally.last_at,
    })
}

async fn add_counts(db: &Transaction, counts: Vec<card_fetch::Model>) -> Result<()> {
    use card_fetch::Column::{AgentId, Day, Fetches, Presented, Served};
    let mut add = OnConflict::columns([AgentId, Day, Served, Presented]);
    add.value(Fetches, Expr::cust("card_fetches.fetches + excluded.fetches"));
    let rows = counts.into_iter().map(IntoActiveModel::into_active_model);
    card_fetch::Entity::insert_many(rows).on_conflict(add).exec_without_returning(db).await?;
    Ok(())
}

async fn add_readers(db: &Transaction, readers: &[card_reader::Model]) -> Result<()> {
    use card_reader::Column::{AgentId, Fetches, LastSeenAt, Presented, Reader, Software, Version, VersionSince};
    // Another replica may already have written a later fetch.
    const IS_LATER: &str = "excluded.last_seen_at >= card_readers.last_seen_at";
    let new_if = |condition: &str, column: &str| {
        Expr::cust(format!("CASE WHEN {condition} THEN excluded.{column} ELSE card_readers.{column} END"))
    };
    let mut merge = OnConflict::columns([AgentId, Reader]);
    merge.values([
        (Fetches, Expr::cust("card_readers.fetches + excluded.fetches")),
        (Software, new_if(IS_LATER, "software")),
        (Version, new_if(IS_LATER, "version")),
        (VersionSince, new_if(&format!("{IS_LATER} AND excluded.version <> card_readers.version"), "version_since")),
        (Presented, new_if(IS_LATER, "presented")),
        (LastSeenAt, new_if(IS_LATER, "last_seen_at")),
    ]);
    for some in readers.chunks(ROWS_AT_ONCE) {
        let rows = some.iter().cloned().map(IntoActiveModel::into_active_model);
        card_reader::Entity::insert_many(rows).on_conflict(merge.clone()).exec_without_returning(db).await?;
    }
    Ok(())
}

/// Those seen only once go first, so that a flood does not push out the readers who keep coming back.
async fn evict_anonymous(db: &Transaction, cards: Vec<AgentId>) -> Result<()> {
    use card_reader::Column::{AgentId as Agent, Fetches, LastSeenAt, PartnerId, Reader};
    let anonymous = || card_reader::Entity::find().filter(PartnerId.is_null()).select_only();
    let crowded = anonymous().column(Agent).filter(Agent.is_in(cards)).group_by(Agent);
    let crowded: Vec<AgentId> = crowded.having(Reader.count().gt(MOST_ANONYMOUS as i64)).into_tuple().all(db).await?;
    for agent in crowded {
        let kept = anonymous().column(Reader).filter(Agent.eq(agent));
        let kept = kept.order_by_desc(Fetches.gt(1)).order_by_desc(LastSeenAt).limit(MOST_ANONYMOUS).into_query();
        let evict = card_reader::Entity::delete_many().filter(Agent.eq(agent)).filter(PartnerId.is_null());
        evict.filter(Reader.not_in_subquery(kept)).exec(db).await?;
    }
    Ok(())
}

/// One card at a time, so that the writer is never held for long.
pub(crate) async fn forget_old(app: Publishing) -> Result<()> {
    let now = Timestamp::now();
    let gone = card_reader::Column::LastSeenAt.lte(now - REMEMBERED);
    forget::<card_reader::Entity>(&app, card_reader::Column::AgentId, gone).await?;
    let past = card_fetch::Column::Day.lt(now - DAY * MOST_DAYS);
    forget::<card_fetch::Entity>(&app, card_fetch::Column::AgentId, past).await
}

async fn forget<E: EntityTrait>(app: &Publishing, card: E::Column, is_old: Expr) -> Result<()> {
    let cards = E::find().filter(is_old.clone()).select_only().column(card).distinct();
    for agent in cards.into_tuple::<AgentId>().all(&app.db.read).await? {
        E::delete_many().filter(card.eq(agent)).filter(is_old.clone()).exec(&app.db.write).await?;
    }
    Ok(())
}
