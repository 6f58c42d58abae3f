use std::sync::Arc;

use async_trait::async_trait;
use types::{AgentId, agents::EngineKind};

use super::{Ending, Engine, Failure, Output, Tools, TurnInput, lookup::Lookup, model::Model, upstream::Upstream};
use crate::{
    Error, ErrorKind, Result,
    catalog::{connections, indexes::Searcher, notes::Notebook},
    engines::Engines,
    people::Member,
    publishing::AgentSnapshot,
};

/// What an agent's turns need beyond its snapshot. It is made at the first turn, so reading a card does not load it.
pub struct AgentRuntime {
    pub engine: Arc<dyn Engine>,
    agent: AgentId,
    searcher: Arc<Searcher>,
}

impl AgentRuntime {
    pub async fn of(app: &Engines, snapshot: &AgentSnapshot) -> Result<Arc<Self>> {
        // Boxed, so that the loading takes no room in the future of every turn.
        let load = || Box::pin(async { Ok::<_, Error>(Arc::new(Self::load(app, snapshot).await?) as _) });
        let runtime = snapshot.runtime.get_or_try_init(load).await?.clone();
        runtime.downcast().map_err(|_| Error::internal("a snapshot holds something else than its runtime"))
    }

    async fn load(app: &Engines, snapshot: &AgentSnapshot) -> Result<Self> {
        let searcher = Searcher::over(app, &snapshot.skills).await?;
        let engine: Arc<dyn Engine> = match snapshot.agent.engine {
            EngineKind::Lookup => Arc::new(Lookup),
            EngineKind::Model => {
                let connections = connections::Chosen::by(&app.db.read, std::slice::from_ref(&snapshot.agent)).await?;
                let connection = connections.usable_by(&snapshot.agent)?;
                or_unusable(Model::new(app, &snapshot.agent, connection, &searcher.library).await)?
            }
            EngineKind::Upstream => or_unusable(Upstream::new(app, snapshot).await)?,
        };
        Ok(Self { engine, agent: snapshot.agent.id, searcher })
    }

    pub fn tools_for_partner(&self) -> Tools {
        Tools::for_partner(self.searcher.clone())
    }

    pub fn tools_for_member(&self, app: &Engines, member: &Member) -> Tools {
        Tools::for_member(self.searcher.clone(), Notebook::open(app, member, self.agent))
    }
}

fn or_unusable(made: Result<impl Engine + 'static>) -> Result<Arc<dyn Engine>> {
    match made {
        Ok(engine) => Ok(Arc::new(engine)),
        Err(cause) if cause.kind == ErrorKind::Unavailable => Err(cause),
        Err(cause) => Ok(Arc::new(Unusable(cause.message))),
    }
}

/// An engine that cannot be set up, as when this replica's flags rule out its connection. Its turns fail with the
/// cause, which the team sees on the task's page.
struct Unusable(String);

#[async_trait]
impl Engine for Unusable {
    async fn answer(&self, _: TurnInput, _: &dyn Output) -> Result<Ending, Failure> {
        Err(Failure::lasting(&self.0))
    }
}
