//! What stands behind the door.

mod contract;
pub mod library;
mod lookup;
mod model;
mod prepared;
mod tools;
mod upstream;

pub use contract::{Ending, Engine, Exchange, Failure, HISTORY_BUDGET, Output, Turn, Usage};
pub use library::Library;
pub(crate) use model::Provider;
pub use prepared::Prepared;
use sea_orm::ConnectionTrait;
pub use tools::Tools;
use types::agents::EngineKind;

use crate::{Result, connections, directory::fronting, rows::agent};

/// For each agent, in order, why its engine cannot answer.
pub(crate) async fn obstacles(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Vec<Option<String>>> {
    let connections = connections::of_agents(db, agents).await?;
    let counterparties = fronting::Chosen::by(db, agents).await?;
    let obstacle = |agent: &agent::Model| match agent.engine {
        EngineKind::Lookup => None,
        EngineKind::Model => connections.usable_by(agent).err().map(|obstacle| obstacle.message),
        EngineKind::Upstream => counterparties.obstacle(agent),
    };
    Ok(agents.iter().map(obstacle).collect())
}
