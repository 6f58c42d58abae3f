//! Which counterparty to ask, and why.

use std::{collections::HashMap, sync::Arc, time::Duration};

use a2a::Revision;
use a2a_client::{
    card::Card,
    select::{Needs, Ranking, filter},
    trust::FetchedCard,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{
    CounterpartyId, TeamId,
    directory::{Candidates, DroppedCandidate, IntentQuery, RankedCandidate},
};

use super::assessment::skill_view;
use crate::{
    Error, Result,
    base::{off_the_runtime, text},
    catalog::Catalog,
    people::Member,
    store::{
        generations::{Moment, StaleAfter},
        json_text::JsonText,
        rows::{counterparty, counterparty_card},
        scoped::Scoped,
    },
};

const LONGEST_INTENT: usize = 2_000;

#[derive(Clone)]
pub(super) struct DirectoryIndexes(moka::sync::Cache<TeamId, Arc<DirectoryIndex>>);

impl Default for DirectoryIndexes {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().max_capacity(64).time_to_idle(Duration::from_secs(600)).build())
    }
}

/// A team's cards, indexed, as they were after `loaded_at`.
struct DirectoryIndex {
    loaded_at: Moment,
    entries: Vec<(counterparty::Model, Card)>,
    ranking: Ranking,
}

/// Drops the counterparties that fail a hard constraint, and ranks the others' skills against the intent.
pub async fn search(app: &Catalog, member: &Member, query: &IntentQuery) -> Result<Candidates> {
    let intent = text::paragraphs("intent", &query.intent, LONGEST_INTENT)?;
    if intent.is_empty() {
        return Err(Error::invalid("intent", "Say in a few words what the agent should do."));
    }
    let needs = needs(query)?;
    let index = DirectoryIndex::of(app, member.team()).await?;
    off_the_runtime(move || index.candidates(&intent, &needs)).await
}

fn needs(query: &IntentQuery) -> Result<Needs> {
    let given =
        |text: &Option<String>| text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    let revision = given(&query.revision).map(|revision| {
        Revision::from_version(&revision).ok_or_else(|| Error::invalid("revision", "The revision is 1.0 or 0.3."))
    });
    let version = given(&query.version).map(|range| {
        range.parse().map_err(|_| Error::invalid("version", "Give a range of versions, such as ^2.4 or >=1.2, <3."))
    });
    Ok(Needs {
        revision: revision.transpose()?,
        version: version.transpose()?,
        streaming: query.streaming == Some(true),
    })
}

impl DirectoryIndex {
    async fn of(app: &Catalog, team: TeamId) -> Result<Arc<Self>> {
        app.generations.current().await?;
        let (indexes, loaded_at) = (&app.directories.indexes.0, app.generations.moment());
        let is_fresh = |index: &Arc<Self>| app.generations.is_fresh(index.loaded_at, StaleAfter::Team(team));
        if let Some(index) = indexes.get(&team).filter(is_fresh) {
            return Ok(index);
        }

        use counterparty_card::{Column, Entity};
        let db = app.db.begin_read().await?;
        let rows = counterparty::Entity::owned_by(team).order_by_asc(counterparty::Column::Id).all(&db).await?;
        let ids = counterparty::Entity::owned_by(team).select_only().column(counterparty::Column::Id).into_query();
        let cards = Entity::find().select_only().columns([Column::CounterpartyId, Column::Fetched]);
        let cards = cards.filter(Column::CounterpartyId.in_subquery(ids));
        let cards: HashMap<CounterpartyId, JsonText<FetchedCard>> =
            cards.into_tuple().all(&db).await?.into_iter().collect();
        drop(db);

        let index = off_the_runtime(move || {
            let stored = rows.into_iter().filter_map(|row| Some((cards.get(&row.id)?, row)));
            let entries = stored.map(|(fetched, row)| Ok((row, fetched.parse()?.card)));
            let entries: Vec<_> = entries.collect::<Result<_>>()?;
            let ranking = Ranking::new(entries.iter().map(|(_, card)| card));
            Ok(Arc::new(Self { loaded_at, entries, ranking }))
        });
        let index = index.await?;
        indexes.insert(team, index.clone());
        Ok(index)
    }

    fn candidates(&self, intent: &str, needs: &Needs) -> Result<Candidates> {
        let mut matches: HashMap<_, _> =
            self.ranking.rank(intent).into_iter().map(|found| (found.card, found)).collect();
        let mut candidates = Candidates::default();
        for (position, (row, card)) in self.entries.iter().enumerate() {
            let (counterparty, name) = (row.id, row.name.clone());
            let mut reasons: Vec<String> = match row.standing.is_callable() {
                true => filter(card, needs, row.has_key).iter().map(ToString::to_string).collect(),
                false => row.reasons.parse()?,
            };
            match matches.remove(&position).filter(|_| reasons.is_empty()) {
                Some(found) => {
                    let skill = found.skill.and_then(|position| card.skills.get(position)).map(skill_view);
                    let what =
                        skill.as_ref().map_or("Its description".into(), |skill| format!("The skill “{}”", skill.name));
                    let reason = format!("{what} matches: {}.", found.words(card, intent).join(", "));
                    candidates.ranked.push(RankedCandidate { counterparty, name, skill, score: found.score, reason });
                }
                None => {
                    if reasons.is_empty() {
                        reasons.push("Nothing on its card matches the intent.".to_owned());
                    }
                    candidates.dropped.push(DroppedCandidate { counterparty, name, reasons });
                }
            }
        }
        candidates.ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(candidates)
    }
}
