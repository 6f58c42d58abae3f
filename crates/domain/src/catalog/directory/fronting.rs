//! What an agent takes from the counterparty that it answers through.

use std::collections::{HashMap, HashSet};

use a2a::card::Abilities;
use a2a_client::trust::Pin;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use types::{
    AgentId, CounterpartyId, TeamId,
    directory::{FrontingAgent, Standing},
};

use crate::{
    Error, Result,
    base::off_the_runtime,
    people::Member,
    store::{
        json_text::JsonText,
        rows::{
            agent, counterparty,
            counterparty_card::{self, Followed},
        },
        scoped,
    },
};

/// Checks an agent's choice of a counterparty.
pub(crate) async fn check_choice(db: &impl ConnectionTrait, team: TeamId, id: CounterpartyId) -> Result<()> {
    scoped::find(db, team, id)
        .await
        .map(drop)
        .map_err(|error| Error { field: Some("engine.counterparty".into()), ..error })
}

/// The counterparties that some agents have chosen.
pub(crate) struct Chosen(HashMap<CounterpartyId, counterparty::Model>);

impl Chosen {
    pub async fn by(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Self> {
        let ids: HashSet<_> = agents.iter().filter_map(|agent| agent.counterparty_id).collect();
        if ids.is_empty() {
            return Ok(Self(HashMap::new()));
        }
        let rows = counterparty::Entity::find().filter(counterparty::Column::Id.is_in(ids)).all(db).await?;
        Ok(Self(rows.into_iter().map(|row| (row.id, row)).collect()))
    }

    /// Why nothing could answer for the agent.
    pub fn obstacle(&self, agent: &agent::Model) -> Option<String> {
        let Some(row) = agent.counterparty_id.and_then(|id| self.0.get(&id)) else {
            return Some("The agent has no counterparty.".into());
        };
        let reasons = || row.reasons.parse().unwrap_or_default().join(" ");
        match row.standing {
            Standing::Blocked => Some(format!("The counterparty “{}” waits for approval. {}", row.name, reasons())),
            Standing::Unavailable => Some(format!("The counterparty “{}” cannot be called. {}", row.name, reasons())),
            _ if leads_to(row, agent.id) => Some(format!("The counterparty “{}” is this very agent.", row.name)),
            Standing::Trusted | Standing::Pending => None,
        }
    }
}

/// Whether calls to the counterparty would come back to the agent's own door.
pub(super) fn leads_to(row: &counterparty::Model, agent: AgentId) -> bool {
    let route = row.route.as_ref().and_then(|route| route.parse().ok());
    route.is_some_and(|route| route.url.path().ends_with(&agent.to_string()))
}

/// What the agent's card shows in place of its own skills, if it answers through a counterparty.
pub(crate) async fn abilities(db: &impl ConnectionTrait, agent: &agent::Model) -> Result<Option<Abilities>> {
    let Some(id) = agent.counterparty_id else { return Ok(None) };
    let stored = counterparty_card::Entity::find_by_id(id).select_only();
    let stored = stored.columns([counterparty_card::Column::Followed, counterparty_card::Column::Pin]);
    let stored: Option<(Option<JsonText<Followed>>, JsonText<Pin>)> = stored.into_tuple().one(db).await?;
    let Some((followed, pin)) = stored else { return Ok(None) };
    let Some(followed) = followed else { return Ok(Some(Abilities::in_text(Vec::new()))) };
    let (origin, options) = (scoped::find(db, agent.team_id, id).await?.origin, agent.upstream_options()?);
    off_the_runtime(move || {
        let addresses = Vec::from_iter(pin.parse()?.terms.endpoint.map(String::from).into_iter().chain([origin]));
        Ok(Some(super::abilities::of(&followed.parse()?.card, &options.hidden_skills, &addresses)))
    })
    .await
}

pub(super) async fn agents(
    db: &impl ConnectionTrait,
    member: &Member,
    id: CounterpartyId,
) -> Result<Vec<FrontingAgent>> {
    let agents =
        member.rows::<agent::Entity>().filter(agent::Column::CounterpartyId.eq(id)).order_by_asc(agent::Column::Id);
    let agents = agents.select_only().columns([agent::Column::Id, agent::Column::Name]).into_tuple().all(db).await?;
    Ok(agents.into_iter().map(|(id, name)| FrontingAgent { id, name }).collect())
}
