//! Which counterparty to ask, and why.

use std::{collections::HashMap, sync::Arc, time::Duration};

use a2a::{
    Revision,
    card::Card,
    select::{Needs, Ranking, filter},
    trust::Sighting,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{
    CounterpartyId, TeamId,
    directory::{Candidates, DroppedCandidate, IntentQuery, RankedCandidate},
};

use super::{assessment::skill_view, from_json, of_team, off_the_runtime};
use crate::{
    App, Error, Result,
    access::Member,
    rows::{counterparty, counterparty_card},
    text,
};

const LONGEST_INTENT: usize = 2_000;

pub(super) struct Catalogues(moka::sync::Cache<TeamId, Arc<Catalogue>>);

impl Default for Catalogues {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().max_capacity(64).time_to_idle(Duration::from_secs(600)).build())
    }
}

/// A team's cards, indexed, as they were in one generation of the settings.
struct Catalogue {
    generation: i64,
    entries: Vec<(counterparty::Model, Card)>,
    ranking: Ranking,
}

/// Drops the counterparties that fail a hard constraint, and ranks the others' skills against the intent.
pub async fn search(app: &App, member: &Member, query: &IntentQuery) -> Result<Candidates> {
    let intent = text::paragraphs("intent", &query.intent, LONGEST_INTENT)?;
    if intent.is_empty() {
        return Err(Error::invalid("intent", "Say in a few words what the agent should do."));
    }
    let needs = needs(query)?;
    let catalogue = Catalogue::of(app, member.team()).await?;
    off_the_runtime(move || catalogue.candidates(&intent, &needs)).await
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

impl Catalogue {
    async fn of(app: &App, team: TeamId) -> Result<Arc<Self>> {
        let (catalogues, generation) = (&app.directories.catalogues.0, app.cache.current().await?.number);
        if let Some(catalogue) = catalogues.get(&team).filter(|catalogue| catalogue.generation == generation) {
            return Ok(catalogue);
        }

        use counterparty_card::{Column, Entity};
        let db = app.db.begin_read().await?;
        let rows = of_team(team).order_by_asc(counterparty::Column::Id).all(&db).await?;
        let ids = of_team(team).select_only().column(counterparty::Column::Id).into_query();
        let sightings = Entity::find().select_only().columns([Column::CounterpartyId, Column::Sighting]);
        let sightings = sightings.filter(Column::CounterpartyId.in_subquery(ids));
        let sightings: HashMap<CounterpartyId, String> = sightings.into_tuple().all(&db).await?.into_iter().collect();
        drop(db);

        let catalogue = off_the_runtime(move || {
            let stored = rows.into_iter().filter_map(|row| Some((sightings.get(&row.id)?, row)));
            let entries = stored.map(|(sighting, row)| Ok((row, from_json::<Sighting>(sighting)?.card)));
            let entries: Vec<_> = entries.collect::<Result<_>>()?;
            let ranking = Ranking::new(entries.iter().map(|(_, card)| card));
            Ok(Arc::new(Self { generation, entries, ranking }))
        });
        let catalogue = catalogue.await?;
        catalogues.insert(team, catalogue.clone());
        Ok(catalogue)
    }

    fn candidates(&self, intent: &str, needs: &Needs) -> Result<Candidates> {
        let mut matches: HashMap<_, _> =
            self.ranking.rank(intent).into_iter().map(|found| (found.card, found)).collect();
        let mut candidates = Candidates::default();
        for (position, (row, card)) in self.entries.iter().enumerate() {
            let (counterparty, name) = (row.id, row.name.clone());
            let mut reasons: Vec<String> = match row.standing.is_callable() {
                true => filter(card, needs, row.has_key).iter().map(ToString::to_string).collect(),
                false => from_json(&row.reasons)?,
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
