//! Whether an agent answers. The card's address, the door and the cabinet all ask here, so they cannot disagree.

use std::collections::HashSet;

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};
use types::agents::{AgentState, DoorState, EngineKind};

use super::{connections, directory::fronting};
use crate::{
    Result,
    store::rows::{agent, membership},
};

/// The state of each agent's door, in order.
pub async fn states(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Vec<DoorState>> {
    let owners: HashSet<_> = agents.iter().map(|agent| agent.owner_id).collect();
    let memberships = membership::Entity::find().filter(membership::Column::UserId.is_in(owners)).all(db).await?;
    let members: HashSet<_> = memberships.iter().map(|row| (row.team_id, row.user_id)).collect();
    let engine_obstacles = engine_obstacles(db, agents).await?;

    let states = agents.iter().zip(engine_obstacles).map(|(agent, engine_obstacle)| {
        if agent.published_at.is_none() || agent.deleted_at.is_some() {
            return DoorState::Closed;
        }
        let obstacle = match agent.state {
            AgentState::Off => Some("The agent is switched off.".into()),
            AgentState::Archived => Some("The agent is archived.".into()),
            AgentState::On if !members.contains(&(agent.team_id, agent.owner_id)) => {
                Some("The agent's owner has left the team. Hand it to another owner.".into())
            }
            AgentState::On => engine_obstacle,
        };
        obstacle.map_or(DoorState::Open, |reason| DoorState::Silent { reason })
    });
    Ok(states.collect())
}

pub async fn state(db: &impl ConnectionTrait, agent: &agent::Model) -> Result<DoorState> {
    Ok(states(db, std::slice::from_ref(agent)).await?.swap_remove(0))
}

/// For each agent, in order, why its engine cannot answer.
async fn engine_obstacles(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Vec<Option<String>>> {
    let connections = connections::Chosen::by(db, agents).await?;
    let counterparties = fronting::Chosen::by(db, agents).await?;
    let obstacle = |agent: &agent::Model| match agent.engine {
        EngineKind::Lookup => None,
        EngineKind::Model => connections.usable_by(agent).err().map(|obstacle| obstacle.message),
        EngineKind::Upstream => counterparties.obstacle(agent),
    };
    Ok(agents.iter().map(obstacle).collect())
}
