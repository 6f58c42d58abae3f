//! The agents that a partner may call.

use std::collections::{BTreeMap, HashMap};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};
use types::{AgentId, PartnerId};

use crate::{
    Error, Result,
    people::Member,
    store::{
        change::Change,
        rows::{agent, grant},
    },
};

/// Both databases take a statement with this many agents in it.
const MOST: usize = 10_000;
/// How many agents an audit entry names before it counts the rest.
const NAMED: usize = 10;

pub(super) type Granted = BTreeMap<AgentId, String>;

/// Makes `wanted` the partner's agents, and returns what the audit says of the difference.
pub(super) async fn replace(
    change: &Change,
    member: &Member,
    partner_id: PartnerId,
    wanted: Vec<AgentId>,
) -> Result<Vec<String>> {
    if wanted.len() > MOST {
        return Err(Error::invalid("agents", format!("A partner can be granted at most {MOST} agents.")));
    }
    let db = change.db();
    let named = member.rows::<agent::Entity>().filter(agent::Column::Id.is_in(wanted.clone()));
    let named = named.select_only().columns([agent::Column::Id, agent::Column::Name]);
    let after: Granted = named.into_tuple::<(AgentId, String)>().all(db).await?.into_iter().collect();
    if let Some(unknown) = wanted.iter().find(|id| !after.contains_key(id)) {
        return Err(Error { field: Some("agents".into()), ..Error::not_found(&format!("agent as {unknown}")) });
    }
    let before = of(db, vec![partner_id]).await?.remove(&partner_id).unwrap_or_default();
    grant::Entity::delete_many().filter(grant::Column::PartnerId.eq(partner_id)).exec(db).await?;
    if !after.is_empty() {
        let rows = after.keys().map(|&agent_id| grant::Model { partner_id, agent_id }.into_active_model());
        grant::Entity::insert_many(rows).exec_without_returning(db).await?;
    }
    let differences = [only_in("granted", &after, &before), only_in("withdrawn", &before, &after)];
    Ok(differences.into_iter().flatten().collect())
}

fn only_in(label: &str, these: &Granted, those: &Granted) -> Option<String> {
    let names: Vec<_> = these.iter().filter(|(id, _)| !those.contains_key(id)).map(|(_, name)| &**name).collect();
    match names.len() {
        0 => None,
        1..=NAMED => Some(format!("{label}: {}", names.join(", "))),
        count => Some(format!("{label}: {} and {} more", names[..NAMED].join(", "), count - NAMED)),
    }
}

pub(super) async fn of(db: &impl ConnectionTrait, partners: Vec<PartnerId>) -> Result<HashMap<PartnerId, Granted>> {
    let to_agent = grant::Entity::belongs_to(agent::Entity).from(grant::Column::AgentId).to(agent::Column::Id);
    let rows: Vec<(PartnerId, AgentId, String)> = grant::Entity::find()
        .join(sea_orm::JoinType::InnerJoin, to_agent.into())
        .filter(grant::Column::PartnerId.is_in(partners))
        .select_only()
        .columns([grant::Column::PartnerId, grant::Column::AgentId])
        .column(agent::Column::Name)
        .order_by_asc(grant::Column::PartnerId)
        .into_tuple()
        .all(db)
        .await?;
    let mut granted: HashMap<_, Granted> = HashMap::new();
    for (partner, agent, name) in rows {
        granted.entry(partner).or_default().insert(agent, name);
    }
    Ok(granted)
}
