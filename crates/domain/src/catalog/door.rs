//! Whether an agent answers on a channel. The card, every channel and the cabinet all ask here, so they cannot disagree.

use std::collections::{HashMap, HashSet};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use types::{
    agents::{AgentState, Binding, DoorState, EngineKind},
    channels::Channel,
};

use super::{connections, directory::fronting};
use crate::{
    Result,
    base::PublicUrl,
    store::rows::{agent, binding, membership},
};

/// One agent's bindings, and what keeps it from answering on all of them.
pub(crate) struct Doors {
    bindings: Vec<binding::Model>,
    obstacle: Option<String>,
}

impl Doors {
    pub async fn of(db: &impl ConnectionTrait, agent: &agent::Model) -> Result<Self> {
        Ok(Self::of_each(db, std::slice::from_ref(agent)).await?.swap_remove(0))
    }

    /// In the order of `agents`.
    pub async fn of_each(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Vec<Self>> {
        const AGENTS_AT_ONCE: usize = 1_000;
        let owners: HashSet<_> = agents.iter().map(|agent| agent.owner_id).collect();
        let memberships = membership::Entity::find().filter(membership::Column::UserId.is_in(owners)).all(db).await?;
        let members: HashSet<_> = memberships.iter().map(|row| (row.team_id, row.user_id)).collect();
        let engine_obstacles = engine_obstacles(db, agents).await?;
        let mut bindings = HashMap::<_, Vec<_>>::new();
        for some in agents.chunks(AGENTS_AT_ONCE) {
            let of_these = binding::Column::AgentId.is_in(some.iter().map(|agent| agent.id));
            for row in binding::Entity::find().filter(of_these).all(db).await? {
                bindings.entry(row.agent_id).or_default().push(row);
            }
        }

        let doors = agents.iter().zip(engine_obstacles).map(|(agent, engine_obstacle)| Self {
            bindings: bindings.remove(&agent.id).unwrap_or_default(),
            obstacle: match agent.state {
                AgentState::Off => Some("The agent is switched off.".into()),
                AgentState::Archived => Some("The agent is archived.".into()),
                AgentState::On if !members.contains(&(agent.team_id, agent.owner_id)) => {
                    Some("The agent's owner has left the team. Hand it to another owner.".into())
                }
                AgentState::On => engine_obstacle,
            },
        });
        Ok(doors.collect())
    }

    pub fn state(&self, channel: Channel) -> DoorState {
        match (self.binding(channel), &self.obstacle) {
            (None, _) => DoorState::Closed,
            (Some(_), Some(reason)) => DoorState::Silent { reason: reason.clone() },
            (Some(_), None) => DoorState::Open,
        }
    }

    /// The state on the channels on which the agent is published, which is the same on each.
    pub fn state_where_published(&self) -> DoorState {
        self.bindings.first().map_or(DoorState::Closed, |binding| self.state(binding.channel))
    }

    pub fn binding(&self, channel: Channel) -> Option<&binding::Model> {
        self.bindings.iter().find(|binding| binding.channel == channel)
    }

    pub fn takes_tokens(&self, channel: Channel) -> bool {
        self.binding(channel).is_some_and(|binding| binding.oauth)
    }

    pub fn shows_remarks(&self, channel: Channel) -> bool {
        self.binding(channel).is_some_and(|binding| binding.visibility)
    }
}

/// Those of `agents` that are published and on, newest first. One that was switched off is silent on purpose.
///
/// The rows come without their long texts, which have no bearing on a door.
pub(crate) async fn expected_to_answer(
    db: &impl ConnectionTrait,
    agents: Select<agent::Entity>,
) -> Result<Vec<(agent::Model, Doors)>> {
    use agent::Column::{Description, Id, Instructions, State};
    let published = agents.filter(is_published(None)).filter(State.eq(AgentState::On));
    let without_texts = agent::Column::iter().fold(published.select_only(), |agents, column| match column {
        Description | Instructions => agents.column_as(Expr::cust("''"), column),
        _ => agents.column(column),
    });
    let agents = without_texts.order_by_desc(Id).all(db).await?;
    let doors = Doors::of_each(db, &agents).await?;
    Ok(agents.into_iter().zip(doors).collect())
}

pub(crate) fn binding_view(origin: &PublicUrl, row: &binding::Model) -> Binding {
    let url = origin.endpoint(row.channel, row.agent_id);
    Binding { url, visibility: row.visibility, oauth: row.oauth, push: row.push, published_at: row.published_at }
}

/// A condition on an agent: it is published on `channel`, or with None on any.
pub(crate) fn is_published(channel: Option<Channel>) -> Expr {
    let own = binding::Column::AgentId.into_expr().equals(agent::Column::Id.as_column_ref());
    let bindings = binding::Entity::find().filter(own).select_only().column(binding::Column::AgentId);
    Expr::exists(
        bindings.apply_if(channel, |rows, channel| rows.filter(binding::Column::Channel.eq(channel))).into_query(),
    )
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
