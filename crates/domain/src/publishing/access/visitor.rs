use std::{net::IpAddr, ops::RangeInclusive, sync::Arc};

use sha2::{Digest, Sha256};
use types::{
    AgentId,
    agents::DoorState,
    channels::{Channel, WebsiteSettings},
};

use super::{AddressLimits, DoorRefusal, LimitPeriod, Limits};
use crate::{
    Result,
    base::{ClientAddress, retry},
    publishing::{
        AgentSnapshot, Publishing,
        cache::{CacheLoader, Cached},
        website::MESSAGES_PER_MINUTE,
    },
    store::{generations::Moment, in_flight::Claim},
};

/// The browser makes the secret up. One that is too short could be guessed.
const SECRET_LENGTH: RangeInclusive<usize> = 32..=128;
/// Each task at once adds two: its turn, and a stream that has joined it.
const OPEN_BESIDES_TASKS: usize = 200;
/// An address gets a tenth of the day's tokens, so that it cannot close the chat for all. This is enough for a talk.
const LEAST_TOKENS_OF_ADDRESS: i64 = 20_000;

/// An agent that answers on a website. Anyone may learn what this tells.
#[derive(Clone)]
pub struct Website {
    pub(crate) snapshot: Arc<AgentSnapshot>,
    settings: Arc<WebsiteSettings>,
    moment: Moment,
}

/// Someone at an agent's website. They may read and write the one thread whose secret they presented.
#[derive(Clone)]
pub struct Visitor {
    pub(crate) website: Website,
    /// A digest of the secret, so whoever reads it in the cabinet cannot write in the thread.
    pub(crate) thread: Arc<str>,
    /// None in an adopted turn.
    network: Option<IpAddr>,
}

impl Website {
    /// `agent` is None where the address names no id at all.
    pub async fn check(app: &Publishing, agent: Option<AgentId>) -> Result<Self, DoorRefusal> {
        Self::find(app, agent.unwrap_or(AgentId::NIL)).await?.ok_or_else(|| {
            super::refusals::log("visitor", "no agent answers on a website", None);
            DoorRefusal::Agent
        })
    }

    async fn find(app: &Publishing, agent: AgentId) -> Result<Option<Self>> {
        let (cached, moment) = (Cached::current(app).await?, app.generations.moment());
        let snapshot = match cached.agent(agent) {
            Some(snapshot) => Some(snapshot),
            None if cached.website_agents().is_some_and(|published| !published.0.contains(&agent)) => None,
            // Boxed, so that the cached path does not carry this future's size.
            None => Box::pin(load(app, agent)).await?,
        };
        let open = snapshot.filter(|snapshot| snapshot.doors.state(Channel::Website) == DoorState::Open);
        Ok(open.and_then(|snapshot| Some(Self { settings: snapshot.website.clone()?, snapshot, moment })))
    }

    pub fn name(&self) -> &str {
        &self.snapshot.agent.name
    }

    pub fn description(&self) -> &str {
        &self.snapshot.agent.description
    }

    pub fn origins(&self) -> &[String] {
        &self.settings.origins
    }

    pub fn color(&self) -> Option<&str> {
        self.settings.color.as_deref()
    }
}

async fn load(app: &Publishing, agent: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
    let loader = CacheLoader::begin(app).await?;
    if loader.website_agents().await?.0.contains(&agent) { loader.agent(agent).await } else { Ok(None) }
}

impl Visitor {
    pub async fn check(
        app: &Publishing,
        agent: Option<AgentId>,
        secret: Option<&str>,
        address: ClientAddress,
    ) -> Result<Self, DoorRefusal> {
        let website = Website::check(app, agent).await?;
        let Some(secret) = secret.filter(|secret| SECRET_LENGTH.contains(&secret.len())) else {
            super::refusals::log("visitor", "secret missing or malformed", agent.map(|agent| agent.0));
            return Err(DoorRefusal::Key);
        };
        let digest = Sha256::new_with_prefix(website.snapshot.agent.id.0).chain_update(secret).finalize();
        Ok(Self { website, thread: hex::encode(&digest[..16]).into(), network: Some(address.network()) })
    }

    pub(super) async fn of_running_task(app: &Publishing, agent: AgentId, thread: &str) -> Result<Self, DoorRefusal> {
        Ok(Self { website: Website::check(app, Some(agent)).await?, thread: thread.into(), network: None })
    }

    /// For one request. All of an agent's visitors have one share.
    pub(crate) fn claim(&self, app: &Publishing) -> Result<Claim> {
        let agent = &self.website.snapshot.agent;
        let for_tasks = usize::try_from(self.website.settings.concurrent_tasks).unwrap_or_default() * 2;
        app.in_flight.open_for_visitors(agent.id.0, agent.team_id, for_tasks + OPEN_BESIDES_TASKS)
    }

    pub fn sees_remarks(&self) -> bool {
        self.website.snapshot.doors.shows_remarks(Channel::Website)
    }

    pub(crate) fn limits(&self) -> Limits {
        let settings = &self.website.settings;
        Limits {
            holder: "This chat",
            messages_per_minute: MESSAGES_PER_MINUTE,
            concurrent_tasks: settings.concurrent_tasks,
            period: LimitPeriod::Day,
            tokens: settings.daily_tokens,
            tasks: Some(settings.daily_tasks),
            storage_mib: settings.storage_mib,
            address: self.network.map(|network| AddressLimits {
                network,
                messages_per_minute: settings.messages_per_minute_per_address,
                daily_messages: settings.daily_messages_per_address,
                daily_tokens: (settings.daily_tokens / 10).max(LEAST_TOKENS_OF_ADDRESS),
            }),
        }
    }

    /// Waits until the team's settings change, and then checks the website again. It can be dropped at any point.
    pub async fn recheck(&self, app: &Publishing) -> Result<Self, DoorRefusal> {
        let agent = &self.website.snapshot.agent;
        app.generations.team_changed_since(agent.team_id, self.website.moment).await;
        let website = retry::while_unavailable(retry::RECHECK_PATIENCE, |_| Website::find(app, agent.id)).await?;
        Ok(Self { website: website.ok_or(DoorRefusal::Agent)?, ..self.clone() })
    }
}
