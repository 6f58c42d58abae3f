//! What an agent takes from the counterparty that it answers through.

use std::collections::{HashMap, HashSet};

use a2a::card::{Abilities, SkillEntry};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use types::{
    CounterpartyId, TeamId,
    directory::{CounterpartySkill, FrontingAgent, Standing},
};

use crate::{
    Error, Result,
    people::Member,
    store::{
        json_text::JsonText,
        rows::{agent, counterparty, counterparty_card},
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
        let route = row.route.as_ref().and_then(|route| route.parse().ok());
        match row.standing {
            Standing::Blocked => Some(format!("The counterparty “{}” waits for approval. {}", row.name, reasons())),
            Standing::Unavailable => Some(format!("The counterparty “{}” cannot be called. {}", row.name, reasons())),
            _ if route.is_some_and(|route| route.url.path().ends_with(&agent.id.to_string())) => {
                Some(format!("The counterparty “{}” is this very agent.", row.name))
            }
            Standing::Trusted | Standing::Pending => None,
        }
    }
}

/// The skills that the agent's card shows in place of its own, if it answers through a counterparty.
pub(crate) async fn abilities(db: &impl ConnectionTrait, agent: &agent::Model) -> Result<Option<Abilities>> {
    let Some(id) = agent.counterparty_id else { return Ok(None) };
    let stored = counterparty_card::Entity::find_by_id(id).select_only().column(counterparty_card::Column::Skills);
    let Some(stored) = stored.into_tuple::<JsonText<Vec<CounterpartySkill>>>().one(db).await? else { return Ok(None) };
    let origin = scoped::find(db, agent.team_id, id).await?.origin;
    let host = origin.split_once("://").map_or(&*origin, |(_, host)| host);

    let mut ids = HashSet::new();
    let skills = stored.parse()?.into_iter().filter(|skill| ids.insert(skill.id.clone()));
    let advertised = skills.map(|CounterpartySkill { id, name, description, tags }| {
        let name = without_addresses(&name, host);
        let tags = Vec::from_iter(tags.iter().map(|tag| without_addresses(tag, host)));
        let tags = if tags.is_empty() { vec![name.to_lowercase()] } else { tags };
        SkillEntry {
            id: without_addresses(&id, host),
            description: without_addresses(&description, host),
            name,
            tags,
            ..SkillEntry::default()
        }
    });
    let abilities = Abilities::in_text(advertised.collect());
    Ok(Some(Abilities { output_modes: abilities.input_modes.clone(), ..abilities }))
}

/// A skill's prose may link to its own host, which partners are not to learn.
fn without_addresses(text: &str, host: &str) -> String {
    let marker = format!("://{host}");
    let words = text.split_inclusive(char::is_whitespace).map(|word| match word.contains(&marker) {
        true => format!("[address]{}", &word[word.trim_end().len()..]),
        false => word.to_owned(),
    });
    words.collect()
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
