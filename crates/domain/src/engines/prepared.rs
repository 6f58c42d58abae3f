use std::sync::Arc;

use async_trait::async_trait;
use types::{AgentId, agents::EngineKind};

use super::{Ending, Engine, Failure, Library, Output, Tools, Turn, lookup::Lookup, model::Model, upstream::Upstream};
use crate::{App, Result, access::Member, connections, notes::Notebook, profile::Profile};

/// What an agent's turns need beyond its profile. It is made at the first turn, so a card never pays for it.
pub struct Prepared {
    pub engine: Arc<dyn Engine>,
    agent: AgentId,
    library: Arc<Library>,
}

impl Prepared {
    pub(crate) async fn load(app: &App, profile: &Profile) -> Result<Self> {
        let library = app.libraries.of(&app.db, &profile.skills).await?;
        let engine: Arc<dyn Engine> = match profile.agent.engine {
            EngineKind::Lookup => Arc::new(Lookup),
            EngineKind::Model => {
                let connections = connections::of_agents(&app.db.read, std::slice::from_ref(&profile.agent)).await?;
                match Model::new(app, &profile.agent, connections.usable_by(&profile.agent)?, &library) {
                    Ok(model) => Arc::new(model),
                    Err(cause) => Arc::new(Unusable(cause.message)),
                }
            }
            EngineKind::Upstream => Arc::new(Upstream::new(app, &profile.agent)?),
        };
        Ok(Self { engine, agent: profile.agent.id, library })
    }

    pub fn tools_for_partner(&self) -> Tools {
        Tools::for_partner(self.library.clone())
    }

    pub fn tools_for_member(&self, app: &App, member: &Member) -> Tools {
        Tools::for_member(self.library.clone(), Notebook::open(app, member, self.agent))
    }
}

/// A connection that this server's flags rule out. Its turns fail, which puts the cause where the team looks for it.
struct Unusable(String);

#[async_trait]
impl Engine for Unusable {
    async fn answer(&self, _: Turn, _: &dyn Output) -> Result<Ending, Failure> {
        Err(Failure(self.0.clone()))
    }
}
