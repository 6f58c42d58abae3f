use std::{collections::HashSet, sync::Arc};

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};
use types::{AgentId, PartnerId, Timestamp, agents::DoorState};

use crate::{
    App, Error, Result,
    cache::Snapshot,
    profile::Profile,
    rows::{grant, partner},
    secrets::{Credential, SecretHash},
    stamps::Stamp,
};

pub const KEY_PREFIX: &str = "emk";

/// Someone who presented a good key for an agent that is named on it.
#[derive(Clone)]
pub struct Partner {
    pub(crate) known: Arc<KnownPartner>,
    pub(crate) profile: Arc<Profile>,
    secret: SecretHash,
    generation: i64,
}

pub(crate) struct KnownPartner {
    pub row: partner::Model,
    agents: HashSet<AgentId>,
}

#[derive(Clone, Debug)]
pub enum DoorRefusal {
    /// The key is missing, wrong, revoked, paused or expired.
    Key,
    /// The agent is unknown, not granted or not answering.
    Agent,
    Unavailable(Error),
}

impl From<Error> for DoorRefusal {
    fn from(error: Error) -> Self {
        Self::Unavailable(error)
    }
}

struct Found {
    known: Option<Arc<KnownPartner>>,
    profile: Option<Arc<Profile>>,
    generation: i64,
}

impl Partner {
    /// `agent` is None where the address names no id at all: the key is still judged first.
    pub async fn check(app: &App, key: Option<&str>, agent: Option<AgentId>) -> Result<Self, DoorRefusal> {
        let Some(credential) = key.and_then(|key| Credential::parse(KEY_PREFIX, key)) else {
            return Err(refuse(DoorRefusal::Key, "key missing or malformed", None));
        };
        let found = find(app, credential.public_half, agent.unwrap_or(AgentId::NIL)).await?;
        let partner = found.admit(credential.secret_hash)?;
        app.stamps.note(Stamp::Partner(partner.id()), Timestamp::now());
        Ok(partner)
    }

    pub fn id(&self) -> PartnerId {
        self.known.row.id
    }

    pub fn may_get_json(&self) -> bool {
        self.profile.agent.engine.can_answer_json()
    }

    pub fn sees_remarks(&self) -> bool {
        self.profile.agent.visibility
    }

    /// Waits until settings change or a deadline of the key passes, and then checks everything again.
    /// It can be dropped at any point.
    pub async fn recheck(&self, app: &App) -> Result<Self, DoorRefusal> {
        self.reload(app).await.admit(self.secret)
    }

    /// As [`Partner::recheck`], for a turn: that belongs to the partner, whichever of its secrets began it.
    pub(crate) async fn recheck_standing(&self, app: &App) -> Result<Self, DoorRefusal> {
        self.reload(app).await.admit_if(self.secret, |_| true)
    }

    async fn reload(&self, app: &App) -> Found {
        let row = &self.known.row;
        let now = Timestamp::now();
        let overlap = row.old_secret_until.filter(|until| *until > now);
        let deadline = [row.expires_at, overlap].into_iter().flatten().min();
        let change = app.cache.changed_since(self.generation);
        match deadline {
            Some(deadline) => drop(tokio::time::timeout(deadline.since(now), change).await),
            None => change.await,
        }
        loop {
            match find(app, &row.public_half, self.profile.agent.id).await {
                Ok(found) => return found,
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(250)).await,
            }
        }
    }
}

impl Found {
    fn admit(self, secret: SecretHash) -> Result<Partner, DoorRefusal> {
        self.admit_if(secret, |row| {
            let in_overlap = || row.old_secret_until.is_some_and(|until| Timestamp::now() < until);
            secret.matches(&row.secret_hash)
                || row.old_secret_hash.as_ref().is_some_and(|old| secret.matches(old) && in_overlap())
        })
    }

    fn admit_if(self, secret: SecretHash, holds_key: impl Fn(&partner::Model) -> bool) -> Result<Partner, DoorRefusal> {
        let Some(known) = self.known else { return Err(refuse(DoorRefusal::Key, "key never issued", None)) };
        let row = &known.row;
        let (refusal, cause) = match self.profile {
            _ if !holds_key(row) => (DoorRefusal::Key, "wrong secret"),
            _ if row.revoked_at.is_some() => (DoorRefusal::Key, "key revoked"),
            _ if row.paused => (DoorRefusal::Key, "partner paused"),
            _ if row.expires_at.is_some_and(|at| at <= Timestamp::now()) => (DoorRefusal::Key, "key expired"),
            None => (DoorRefusal::Agent, "agent unknown or not granted"),
            Some(profile) if profile.door != DoorState::Open => (DoorRefusal::Agent, "door not open"),
            Some(profile) => return Ok(Partner { known, profile, secret, generation: self.generation }),
        };
        Err(refuse(refusal, cause, Some(row.id)))
    }
}

fn refuse(refusal: DoorRefusal, cause: &'static str, partner: Option<PartnerId>) -> DoorRefusal {
    super::refusals::log("key", cause, partner.map(|partner| partner.0));
    refusal
}

async fn find(app: &App, public_half: &str, agent: AgentId) -> Result<Found> {
    let cached = app.cache.current().await?;
    let generation = cached.number;
    match cached.partners.get(public_half) {
        Some(known) if !known.agents.contains(&agent) => Ok(Found { known: Some(known), profile: None, generation }),
        Some(known) if let Some(profile) = cached.profiles.get(&agent) => {
            Ok(Found { known: Some(known), profile: Some(profile), generation })
        }
        None if cached.rules_out(public_half) => Ok(Found { known: None, profile: None, generation }),
        // Boxed, so that the cached path does not carry this future's size.
        _ => Box::pin(load(app, public_half, agent, generation)).await,
    }
}

/// The rows may be newer than `generation`, which costs at worst one needless recheck.
async fn load(app: &App, public_half: &str, agent: AgentId, generation: i64) -> Result<Found> {
    let snapshot = Snapshot::take(app).await?;
    let partners = &snapshot.generation.partners;
    let known = partners.get_or_load(public_half.into(), KnownPartner::load(&snapshot.db, public_half)).await?;
    let profile = match &known {
        Some(known) if known.agents.contains(&agent) => snapshot.profile(agent).await?,
        Some(_) => None,
        None => snapshot.learn_public_halves().await.map(|()| None)?,
    };
    Ok(Found { known, profile, generation })
}

impl KnownPartner {
    async fn load(db: &impl ConnectionTrait, public_half: &str) -> Result<Option<Self>> {
        let found = partner::Entity::find().filter(partner::Column::PublicHalf.eq(public_half)).one(db).await?;
        let Some(row) = found else { return Ok(None) };
        let grants = grant::Entity::find().filter(grant::Column::PartnerId.eq(row.id)).all(db).await?;
        Ok(Some(Self { row, agents: grants.iter().map(|grant| grant.agent_id).collect() }))
    }
}
