use std::{borrow::Cow, sync::Arc};

use sea_orm::EntityTrait;
use types::{
    AgentId, PartnerId, Timestamp,
    agents::{DoorState, EngineKind},
    channels::Channel,
};

use super::{
    LimitPeriod, Limits,
    proof::{Audience, Proof, is_access_token},
};
use crate::{
    Error, Result,
    base::{ClientAddress, retry},
    publishing::{
        AgentSnapshot, Publishing,
        cache::{CacheLoader, Cached, KnownPartner},
    },
    store::{generations::Moment, in_flight::Claim, last_used::Used, rows::partner},
};

/// Each of its tasks at once adds two: its turn, and a stream that has joined it.
const OPEN_BESIDES_TASKS: usize = 1_000;
/// Those that take a key.
const CHANNELS: [Channel; 2] = [Channel::A2a, Channel::Mcp];

/// Someone who presented a good key, or a token of it, for an agent that is named on it.
#[derive(Clone)]
pub struct Partner {
    pub(crate) known: Arc<KnownPartner>,
    pub(crate) snapshot: Arc<AgentSnapshot>,
    /// None where any will do: on the partner's page, and in an adopted turn, whose task does not name its channel.
    pub(super) channel: Option<Channel>,
    /// None for a turn, which outlasts the key or token that began it.
    proof: Option<Proof>,
    moment: Moment,
}

#[derive(Clone, Debug)]
pub enum DoorRefusal {
    /// The key is missing, wrong, revoked, paused, expired or out of its networks, or the token is not good here.
    Key,
    /// The agent is unknown, not granted or not answering.
    Agent,
    /// The key could not be checked.
    Failed(Error),
}

impl From<Error> for DoorRefusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Found {
    channel: Option<Channel>,
    pub known: Option<Arc<KnownPartner>>,
    snapshot: Option<Arc<AgentSnapshot>>,
    moment: Moment,
}

impl Partner {
    /// `agent` is None where the address names no id at all: the key is still judged first.
    pub async fn check(
        app: &Publishing,
        channel: Channel,
        presented: Option<&str>,
        from: ClientAddress,
        agent: Option<AgentId>,
    ) -> Result<Self, DoorRefusal> {
        let read = match presented.filter(|presented| is_access_token(presented)) {
            Some(token) => Proof::of_token(&app.vault, token, from).map(|(half, proof)| (Cow::Owned(half), proof)),
            None => Proof::of_key(presented, from).map(|(half, proof)| (Cow::Borrowed(half), proof)),
        };
        let (public_half, proof) = read.map_err(unreadable)?;
        let found = find(app, Some(channel), &public_half, agent.unwrap_or(AgentId::NIL)).await?;
        let partner = found.admit(Some(proof))?;
        app.last_used.note(Used::Partner(partner.id()), Timestamp::now());
        Ok(partner)
    }

    /// The partner whose turn is taken up again, if it still has access.
    pub(crate) async fn of_running_task(app: &Publishing, id: PartnerId, agent: AgentId) -> Result<Self, DoorRefusal> {
        let row =
            partner::Entity::find_by_id(id).one(&app.db.read).await.map_err(Error::from)?.ok_or(DoorRefusal::Key)?;
        find(app, None, &row.public_half, agent).await?.admit(None)
    }

    pub fn id(&self) -> PartnerId {
        self.known.row.id
    }

    /// For one request. A partner has only so many open at once.
    pub fn claim(&self, app: &Publishing) -> Result<Claim> {
        self.known.claim(app)
    }

    pub fn agent(&self) -> AgentId {
        self.snapshot.agent.id
    }

    pub fn engine(&self) -> EngineKind {
        self.snapshot.agent.engine
    }

    pub fn may_send_files(&self) -> bool {
        self.snapshot.takes_files
    }

    pub fn sees_remarks(&self) -> bool {
        self.channel.is_some_and(|channel| self.snapshot.doors.shows_remarks(channel))
    }

    /// They are the same on every channel, and drawn on by all together.
    pub(crate) fn limits(&self) -> Limits {
        self.known.limits()
    }

    /// Waits until the team's settings change or a deadline of the key passes, and then checks everything again.
    /// It can be dropped at any point. A token's own expiry is left out, so that it cuts no answer short.
    pub async fn recheck(&self, app: &Publishing) -> Result<Self, DoorRefusal> {
        self.reload(app).await?.admit(self.proof)
    }

    /// As [`Partner::recheck`], for a turn, which goes on when the key that began it is rotated.
    pub(crate) async fn recheck_with_any_secret(&self, app: &Publishing) -> Result<Self, DoorRefusal> {
        self.reload(app).await?.admit(None)
    }

    async fn reload(&self, app: &Publishing) -> Result<Found> {
        let row = &self.known.row;
        let now = Timestamp::now();
        let overlap = row.old_secret_until.filter(|until| *until > now);
        let deadline = [row.expires_at, overlap].into_iter().flatten().min();
        let change = app.generations.team_changed_since(row.team_id, self.moment);
        match deadline {
            Some(deadline) => drop(tokio::time::timeout(deadline.since(now), change).await),
            None => change.await,
        }
        // Boxed, so that it takes no room while every open stream waits above.
        let find_again = |_| find(app, self.channel, &row.public_half, self.snapshot.agent.id);
        Box::pin(retry::while_unavailable(retry::RECHECK_PATIENCE, find_again)).await
    }
}

impl KnownPartner {
    pub(super) fn claim(&self, app: &Publishing) -> Result<Claim> {
        let row = &self.row;
        let for_tasks = usize::try_from(row.concurrent_tasks).unwrap_or(usize::MAX).saturating_mul(2);
        app.in_flight.open_within(row.id.0, row.team_id, for_tasks.saturating_add(OPEN_BESIDES_TASKS))
    }

    pub(crate) fn limits(&self) -> Limits {
        let row = &self.row;
        Limits {
            holder: "This key",
            messages_per_minute: row.messages_per_minute,
            concurrent_tasks: row.concurrent_tasks,
            period: LimitPeriod::Month,
            tokens: row.monthly_tokens,
            tasks: row.monthly_tasks,
            storage_mib: row.storage_mib,
            address: None,
        }
    }
}

impl Found {
    pub(super) fn admit(self, proof: Option<Proof>) -> Result<Partner, DoorRefusal> {
        let known = judge_key(self.known, proof.as_ref())?;
        let refused = |refusal, cause| Err(refuse(refusal, cause, Some(known.row.id)));
        let is_open = |snapshot: &AgentSnapshot, channel| {
            self.channel.is_none_or(|wanted| wanted == channel) && snapshot.doors.state(channel) == DoorState::Open
        };
        let Some(snapshot) = self.snapshot else { return refused(DoorRefusal::Agent, "agent unknown or not granted") };
        if !CHANNELS.iter().any(|channel| is_open(&snapshot, *channel)) {
            return refused(DoorRefusal::Agent, "door not open");
        }
        if let Some(token) = proof.and_then(|proof| proof.token) {
            let Some(channel) = self.channel.filter(|channel| snapshot.doors.takes_tokens(*channel)) else {
                return refused(DoorRefusal::Key, "OAuth is off");
            };
            if token.audience.is_some_and(|audience| audience != Audience(channel, snapshot.agent.id)) {
                return refused(DoorRefusal::Key, "token for another address");
            }
        }
        Ok(Partner { known, snapshot, channel: self.channel, proof, moment: self.moment })
    }
}

pub(super) fn judge_key(
    known: Option<Arc<KnownPartner>>,
    proof: Option<&Proof>,
) -> Result<Arc<KnownPartner>, DoorRefusal> {
    let known = known.ok_or_else(|| unreadable("key never issued"))?;
    match proof.and_then(|proof| proof.flaw(&known)).or_else(|| known.row.obstacle()) {
        Some(cause) => Err(refuse(DoorRefusal::Key, cause, Some(known.row.id))),
        None => Ok(known),
    }
}

/// The refusal of a key or token that names no partner.
pub(super) fn unreadable(cause: &'static str) -> DoorRefusal {
    refuse(DoorRefusal::Key, cause, None)
}

fn refuse(refusal: DoorRefusal, cause: &'static str, partner: Option<PartnerId>) -> DoorRefusal {
    super::refusals::log("key", cause, partner.map(|partner| partner.0));
    refusal
}

pub(super) async fn find(
    app: &Publishing,
    channel: Option<Channel>,
    public_half: &str,
    agent: AgentId,
) -> Result<Found> {
    let (cached, moment) = (Cached::current(app).await?, app.generations.moment());
    match cached.partner(public_half) {
        Some(known) if !known.agents.contains(&agent) => {
            Ok(Found { channel, known: Some(known), snapshot: None, moment })
        }
        Some(known) if let Some(snapshot) = cached.agent(agent) => {
            Ok(Found { channel, known: Some(known), snapshot: Some(snapshot), moment })
        }
        None if cached.rules_out(public_half) => Ok(Found { channel, known: None, snapshot: None, moment }),
        // Boxed, so that the cached path does not carry this future's size.
        _ => Box::pin(load(app, channel, public_half, agent, moment)).await,
    }
}

/// The rows may be newer than `moment`, which costs at worst one needless recheck.
async fn load(
    app: &Publishing,
    channel: Option<Channel>,
    public_half: &str,
    agent: AgentId,
    moment: Moment,
) -> Result<Found> {
    let loader = CacheLoader::begin(app).await?;
    let known = loader.partner(public_half).await?;
    let is_granted = known.as_ref().is_some_and(|known| known.agents.contains(&agent));
    let snapshot = if is_granted { loader.agent(agent).await? } else { None };
    Ok(Found { channel, known, snapshot, moment })
}
