//! Writing the noted fetches, and forgetting the old ones.

use std::collections::{BTreeMap, HashSet};

use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use types::{AgentId, Timestamp};

use super::{
    REMEMBERED,
    noting::{Note, Notes, Presented, Reader, Tally},
};
use crate::{
    App, Result,
    days::{DAY, MOST_DAYS},
    rows::{card_fetch, card_reader, card_version},
};

/// Readers without a key that are kept for one card. Partners are always kept.
const MOST_STRANGERS: u64 = 1_000;
/// Messages wait for the writer too, so it is given back after about this many rows.
const ROWS_AT_ONCE: usize = 500;

pub(crate) async fn flush(app: &App) -> Result<()> {
    let mut waiting: Vec<(AgentId, Notes)> = app.fetches.take().into_iter().collect();
    while !waiting.is_empty() {
        let mut rows = 0;
        let has_room = |(_, notes): &&(AgentId, Notes)| {
            let had_room = rows < ROWS_AT_ONCE;
            rows += notes.len();
            had_room
        };
        let cards = waiting.iter().take_while(has_room).count();
        if let Err(error) = store(app, &waiting[..cards]).await {
            waiting.iter().for_each(|(agent, notes)| app.fetches.put_back(*agent, notes));
            return Err(error);
        }
        waiting.drain(..cards);
    }
    Ok(())
}

async fn store(app: &App, cards: &[(AgentId, Notes)]) -> Result<()> {
    let mut notes: Vec<(AgentId, Note, Tally)> =
        cards.iter().flat_map(|(agent, notes)| notes.iter().map(|(note, tally)| (*agent, *note, *tally))).collect();
    notes.sort_unstable_by_key(|(.., tally)| tally.last_turn);
    disown_made_up_versions(app, &mut notes).await?;

    // Ordered maps, so that replicas lock the rows in one order.
    let mut counts: BTreeMap<_, i64> = BTreeMap::new();
    let mut readers: BTreeMap<_, card_reader::Model> = BTreeMap::new();
    for (agent, note, tally) in notes {
        *counts
            .entry((agent, tally.last_at.day(), note.served.to_string(), note.presented.to_string()))
            .or_default() += tally.fetches;
        let Some(mut seen) = sighting(app, agent, note, tally) else { continue };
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
    add_sightings(&db, &readers.into_values().collect::<Vec<_>>()).await?;
    evict_strangers(&db, cards.iter().map(|(agent, _)| *agent).collect()).await?;
    Ok(db.commit().await?)
}

/// A reader can present anything, and only versions that the card has had may become rows.
async fn disown_made_up_versions(app: &App, notes: &mut [(AgentId, Note, Tally)]) -> Result<()> {
    use card_version::Column::{AgentId as Agent, Version};
    let is_other = |note: &Note| matches!(note.presented, Presented::Version(version) if version != note.served);
    let claims: Vec<_> = notes.iter_mut().filter(|(_, note, _)| is_other(note)).collect();
    if claims.is_empty() {
        return Ok(());
    }
    let known = card_version::Entity::find()
        .filter(Agent.is_in(claims.iter().map(|(agent, ..)| *agent).collect::<HashSet<_>>()))
        .filter(Version.is_in(claims.iter().map(|(_, note, _)| note.presented.to_string()).collect::<HashSet<_>>()));
    let known: Vec<(AgentId, String)> =
        known.select_only().columns([Agent, Version]).into_tuple().all(&app.db.read).await?;
    let known: HashSet<_> = known.into_iter().collect();
    for (agent, note, _) in claims {
        if !known.contains(&(*agent, note.presented.to_string())) {
            note.presented = Presented::Unknown;
        }
    }
    Ok(())
}

fn sighting(app: &App, agent: AgentId, note: Note, tally: Tally) -> Option<card_reader::Model> {
    let (reader, partner_id) = match note.reader {
        Reader::Partner(partner) => (partner.to_string(), Some(partner)),
        // With the agent in it, nobody can follow a reader from one card to another.
        Reader::Stranger(address, software) => {
            (app.vault.pseudonym(format!("{agent} {address} {}", software.as_str()).as_bytes()), None)
        }
        Reader::Crowd => return None,
    };
    Some(card_reader::Model {
        agent_id: agent,
        reader,
        partner_id,
        software: tally.software.as_str().into(),
        version: note.served.to_string(),
        version_since: tally.first_at,
        presented: note.presented.to_string(),
        fetches: tally.fetches,
        first_seen_at: tally.first_at,
        last_seen_at: tally.last_at,
    })
}

async fn add_counts(db: &DatabaseTransaction, counts: Vec<card_fetch::Model>) -> Result<()> {
    use card_fetch::Column::{AgentId, Day, Fetches, Presented, Served};
    let mut add = OnConflict::columns([AgentId, Day, Served, Presented]);
    add.value(Fetches, Expr::cust("card_fetches.fetches + excluded.fetches"));
    let rows = counts.into_iter().map(IntoActiveModel::into_active_model);
    card_fetch::Entity::insert_many(rows).on_conflict(add).exec_without_returning(db).await?;
    Ok(())
}

async fn add_sightings(db: &DatabaseTransaction, readers: &[card_reader::Model]) -> Result<()> {
    use card_reader::Column::{AgentId, Fetches, LastSeenAt, Presented, Reader, Software, Version, VersionSince};
    // Another replica may already have written a later sighting.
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
async fn evict_strangers(db: &DatabaseTransaction, cards: Vec<AgentId>) -> Result<()> {
    use card_reader::Column::{AgentId as Agent, Fetches, LastSeenAt, PartnerId, Reader};
    let strangers = || card_reader::Entity::find().filter(PartnerId.is_null()).select_only();
    let crowded = strangers().column(Agent).filter(Agent.is_in(cards)).group_by(Agent);
    let crowded: Vec<AgentId> = crowded.having(Reader.count().gt(MOST_STRANGERS as i64)).into_tuple().all(db).await?;
    for agent in crowded {
        let kept = strangers().column(Reader).filter(Agent.eq(agent));
        let kept = kept.order_by_desc(Fetches.gt(1)).order_by_desc(LastSeenAt).limit(MOST_STRANGERS).into_query();
        let evict = card_reader::Entity::delete_many().filter(Agent.eq(agent)).filter(PartnerId.is_null());
        evict.filter(Reader.not_in_subquery(kept)).exec(db).await?;
    }
    Ok(())
}

/// One card at a time, so that the writer is never held for long.
pub(crate) async fn forget_old(app: App) -> Result<()> {
    let now = Timestamp::now();
    let gone = card_reader::Column::LastSeenAt.lte(now - REMEMBERED);
    forget::<card_reader::Entity>(&app, card_reader::Column::AgentId, gone).await?;
    let past = card_fetch::Column::Day.lt(now - DAY * MOST_DAYS);
    forget::<card_fetch::Entity>(&app, card_fetch::Column::AgentId, past).await
}

async fn forget<E: EntityTrait>(app: &App, card: E::Column, is_old: Expr) -> Result<()> {
    let cards = E::find().filter(is_old.clone()).select_only().column(card).distinct();
    for agent in cards.into_tuple::<AgentId>().all(&app.db.read).await? {
        E::delete_many().filter(card.eq(agent)).filter(is_old.clone()).exec(&app.db.write).await?;
    }
    Ok(())
}
