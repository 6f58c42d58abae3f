//! Who may have push notifications, and where. It is judged when a config is set, and again before each attempt.

use a2a::{Revision, wire::PushConfig};
use sea_orm::EntityTrait;
use types::{AgentId, PartnerId, TaskId, Timestamp, agents::DoorState, channels::Channel};
use url::Url;
use uuid::Uuid;

use super::{AgentSnapshot, Publishing, access::Partner, cache};
use crate::{
    Error, Result,
    store::{
        deliveries::{self, NotSent},
        rows::{grant, partner, push_config},
    },
};

const SWITCHED_OFF: &str = "Push notifications were switched off, or the agent is no longer published on A2A.";

/// A config that its partner may have, sealed. It comes only from [`accept`].
pub struct AcceptedPush {
    name: Option<String>,
    revision: Revision,
    origin: String,
    sealed: Vec<u8>,
}

impl AcceptedPush {
    /// One without an id takes the task's, as in the stock SDKs.
    pub(crate) fn name(&self, task: TaskId) -> String {
        self.name.clone().unwrap_or_else(|| task.to_string())
    }

    pub(crate) fn row(&self, task: TaskId) -> push_config::Model {
        push_config::Model {
            id: Uuid::now_v7(),
            task_id: task,
            name: self.name(task),
            revision: self.revision.as_str().into(),
            origin: self.origin.clone(),
            sealed: self.sealed.clone(),
            queued: 0,
            created_at: Timestamp::now(),
        }
    }
}

/// Whether the partner's agent sends push notifications at all.
pub fn is_on(partner: &Partner) -> bool {
    sends(&partner.snapshot)
}

fn sends(agent: &AgentSnapshot) -> bool {
    agent.doors.binding(Channel::A2a).is_some_and(|binding| binding.push)
}

/// None unless the config's address is at one of the origins that the team saved for the partner.
pub(crate) fn accept(
    app: &Publishing,
    partner: &Partner,
    revision: Revision,
    config: &PushConfig,
) -> Result<Option<AcceptedPush>> {
    let Some(url) = saved_address(&partner.known.row, config)? else { return Ok(None) };
    let sealed = app.vault.seal(partner.id().0, &serde_json::to_vec(config).map_err(Error::internal)?)?;
    Ok(Some(AcceptedPush { name: config.id.clone(), revision, origin: url.origin().ascii_serialization(), sealed }))
}

fn saved_address(partner: &partner::Model, config: &PushConfig) -> Result<Option<Url>> {
    let origins = partner.push_origins.parse()?;
    // A `blob:` address has the origin of the one inside it.
    let is_plain = |url: &Url| url.has_host() && url.username().is_empty() && url.password().is_none();
    let url = Url::parse(&config.url).ok().filter(is_plain);
    Ok(url.filter(|url| origins.contains(&url.origin().ascii_serialization())))
}

pub(crate) fn unseal(app: &Publishing, partner: PartnerId, row: &push_config::Model) -> Result<PushConfig> {
    let json = app.vault.unseal(partner.0, &row.sealed)?;
    // The parser's error could quote a secret.
    let mut config: PushConfig =
        serde_json::from_slice(&json).map_err(|_| Error::internal("a push config is unreadable"))?;
    config.id = Some(row.name.clone());
    Ok(config)
}

/// A request to the config's address, if the partner could still read its task and set this config.
///
/// What a team undoes in a day, a pause or a silent door, only holds a notification back. A rotation changes nothing.
pub(crate) async fn post(
    app: &Publishing,
    (partner, agent): (PartnerId, AgentId),
    config: &PushConfig,
) -> Result<reqwest::RequestBuilder, NotSent> {
    let (db, end) = (&app.db.read, NotSent::ForGood);
    let row = partner::Entity::find_by_id(partner).one(db).await?.filter(|row| row.revoked_at.is_none());
    let row = row.ok_or(end("The key was revoked."))?;
    if row.expires_at.is_some_and(|at| at <= Timestamp::now()) {
        return Err(end("The key has expired."));
    }
    grant::Entity::find_by_id((partner, agent)).one(db).await?.ok_or(end("The partner no longer has this agent."))?;
    let snapshot = cache::agent(app, agent).await?.filter(|agent| sends(agent)).ok_or(end(SWITCHED_OFF))?;
    let url = saved_address(&row, config)?.ok_or(end("The origin is no longer among the partner's push origins."))?;
    if row.paused {
        return Err(NotSent::ForNow("Held back while the partner is paused.".into()));
    }
    if snapshot.doors.state(Channel::A2a) != DoorState::Open {
        return Err(NotSent::ForNow("Held back while the agent does not answer.".into()));
    }
    let trusted = row.trusted_push_origins.parse()?.contains(&url.origin().ascii_serialization());
    deliveries::post(&app.outbound, url, trusted)
}
