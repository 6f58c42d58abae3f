//! The choice of what answers for an agent.

use sea_orm::ConnectionTrait;
use types::{
    ConnectionId, CounterpartyId,
    agents::{Engine, EngineKind},
};

use crate::{
    Result,
    catalog::{connections, directory::fronting},
    store::rows::agent,
};

/// Sets the agent's engine. This is the one place where a choice is checked against what the team has set up.
pub(super) async fn choose(db: &impl ConnectionTrait, agent: &mut agent::Model, engine: Engine) -> Result<()> {
    (agent.engine, agent.connection_id, agent.model, agent.counterparty_id) = match engine {
        Engine::Lookup => (EngineKind::Lookup, None, None, None),
        Engine::Model { connection, model } => {
            let model = connections::check_choice(db, agent.team_id, connection, &model).await?;
            (EngineKind::Model, Some(connection), Some(model), None)
        }
        Engine::Upstream { counterparty } => {
            fronting::check_choice(db, agent.team_id, counterparty).await?;
            (EngineKind::Upstream, None, None, Some(counterparty))
        }
    };
    Ok(())
}

/// A connection or counterparty that has been deleted reads as the nil id.
pub(super) fn chosen(agent: &agent::Model) -> Engine {
    match agent.engine {
        EngineKind::Lookup => Engine::Lookup,
        EngineKind::Model => Engine::Model {
            connection: agent.connection_id.unwrap_or(ConnectionId::NIL),
            model: agent.model.clone().unwrap_or_default(),
        },
        EngineKind::Upstream => Engine::Upstream { counterparty: agent.counterparty_id.unwrap_or(CounterpartyId::NIL) },
    }
}

pub(super) fn describe(engine: &Engine) -> String {
    match engine {
        Engine::Lookup => "lookup".into(),
        Engine::Model { model, .. } => format!("model {model}"),
        Engine::Upstream { .. } => "upstream agent".into(),
    }
}
