//! The agents whose card anyone may read.

use std::collections::HashSet;

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, Select, sea_query::Expr};
use types::{AgentId, agents::AgentState};

use crate::{
    Result,
    store::rows::{agent, installation},
};

/// They are cached all together, so that a made-up id costs no query and takes as long as a private agent's.
pub(super) struct PublicAgents {
    pub all: HashSet<AgentId>,
    /// The one whose card is the origin's own.
    pub origin: Option<AgentId>,
}

impl PublicAgents {
    pub async fn load(db: &impl ConnectionTrait) -> Result<Self> {
        let all: Vec<AgentId> = served().select_only().column(agent::Column::Id).into_tuple().all(db).await?;
        Ok(Self { all: all.into_iter().collect(), origin: origin_agent(db).await? })
    }
}

pub(super) async fn origin_agent(db: &impl ConnectionTrait) -> Result<Option<AgentId>> {
    Ok(installation::Entity::find().one(db).await?.and_then(|row| row.origin_agent_id))
}

/// The agents whose card anyone gets right now.
pub(super) fn served() -> Select<agent::Entity> {
    // The bare column is the condition of the partial index.
    let public = agent::Entity::find().filter(Expr::col(agent::Column::CardPublic));
    public.filter(agent::Column::State.eq(AgentState::On)).filter(agent::Column::DeletedAt.is_null())
}
