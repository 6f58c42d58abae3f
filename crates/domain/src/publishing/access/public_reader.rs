use std::sync::Arc;

use types::AgentId;

use crate::{
    Result,
    publishing::{
        AgentSnapshot, Publishing,
        cache::{CacheLoader, Cached},
        public_agents::PublicAgents,
    },
};

/// Someone who asked for a card that anyone may read. They may read that card, and nothing else.
pub struct PublicReader {
    pub(crate) snapshot: Arc<AgentSnapshot>,
}

#[derive(Clone, Copy)]
pub enum PublicAddress {
    Origin,
    Endpoint(AgentId),
}

impl PublicAddress {
    fn agent_among(self, public: &PublicAgents) -> Option<AgentId> {
        let agent = match self {
            Self::Origin => public.origin?,
            Self::Endpoint(agent) => agent,
        };
        public.all.contains(&agent).then_some(agent)
    }
}

impl PublicReader {
    /// None wherever no public card is, whatever else may be there.
    pub async fn check(app: &Publishing, address: PublicAddress) -> Result<Option<Self>> {
        let cached = Cached::current(app).await?;
        match cached.public_agents().map(|public| address.agent_among(&public)) {
            Some(None) => Ok(None),
            Some(Some(agent)) if let Some(snapshot) = cached.agent(agent) => Ok(Some(Self { snapshot })),
            // Boxed, so that the cached path does not carry this future's size.
            _ => Box::pin(Self::load(app, address)).await,
        }
    }

    async fn load(app: &Publishing, address: PublicAddress) -> Result<Option<Self>> {
        let loader = CacheLoader::begin(app).await?;
        let Some(agent) = address.agent_among(&*loader.public_agents().await?) else { return Ok(None) };
        Ok(loader.agent(agent).await?.map(|snapshot| Self { snapshot }))
    }

    pub fn agent(&self) -> AgentId {
        self.snapshot.agent.id
    }
}
