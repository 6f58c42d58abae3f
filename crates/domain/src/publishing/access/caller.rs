use std::sync::Arc;

use types::{PartnerId, UserId, channels::Channel, tasks::ConversationKind};
use uuid::Uuid;

use super::{DoorRefusal, Limits, Partner, Visitor};
use crate::publishing::{AgentSnapshot, Publishing};

/// Whoever a turn answers, with the agent that they may call. It is all that the floors above know of a channel.
#[derive(Clone)]
pub struct Caller(Who);

#[derive(Clone)]
enum Who {
    Partner(Partner),
    Visitor(Visitor),
    Member { user: UserId, kind: ConversationKind, snapshot: Arc<AgentSnapshot> },
}

impl From<&Partner> for Caller {
    fn from(partner: &Partner) -> Self {
        Self(Who::Partner(partner.clone()))
    }
}

impl From<&Visitor> for Caller {
    fn from(visitor: &Visitor) -> Self {
        Self(Who::Visitor(visitor.clone()))
    }
}

impl Caller {
    /// `snapshot` must be that of an agent of the member's team.
    pub(crate) fn member(user: UserId, kind: ConversationKind, snapshot: Arc<AgentSnapshot>) -> Self {
        Self(Who::Member { user, kind, snapshot })
    }

    /// The caller whose turn is taken up again, if it still has access.
    pub(crate) async fn of_running_task(
        app: &Publishing,
        (kind, id): (ConversationKind, Uuid),
        snapshot: &Arc<AgentSnapshot>,
        thread: &str,
    ) -> Result<Self, DoorRefusal> {
        let agent = snapshot.agent.id;
        Ok(match kind {
            ConversationKind::Partner => Self(Who::Partner(Partner::of_running_task(app, PartnerId(id), agent).await?)),
            ConversationKind::Visitor => Self(Who::Visitor(Visitor::of_running_task(app, agent, thread).await?)),
            ConversationKind::Owner | ConversationKind::Rehearsal => Self::member(UserId(id), kind, snapshot.clone()),
        })
    }

    /// What its conversation, usage and meter are kept under. An agent's visitors share the agent's id.
    pub(crate) fn id(&self) -> Uuid {
        match &self.0 {
            Who::Partner(partner) => partner.id().0,
            Who::Visitor(_) => self.snapshot().agent.id.0,
            Who::Member { user, .. } => user.0,
        }
    }

    pub(crate) fn kind(&self) -> ConversationKind {
        match &self.0 {
            Who::Partner(_) => ConversationKind::Partner,
            Who::Visitor(_) => ConversationKind::Visitor,
            Who::Member { kind, .. } => *kind,
        }
    }

    /// For metrics and traces. `cabinet` is a member's chat, and `other` the partner's page or an adopted turn.
    pub(crate) fn channel_name(&self) -> &'static str {
        match &self.0 {
            Who::Partner(partner) => partner.channel.map_or("other", Channel::name),
            Who::Visitor(_) => Channel::Website.name(),
            Who::Member { .. } => "cabinet",
        }
    }

    pub(crate) fn snapshot(&self) -> &Arc<AgentSnapshot> {
        match &self.0 {
            Who::Partner(partner) => &partner.snapshot,
            Who::Visitor(visitor) => &visitor.website.snapshot,
            Who::Member { snapshot, .. } => snapshot,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        match &self.0 {
            Who::Partner(partner) => partner.limits(),
            Who::Visitor(visitor) => visitor.limits(),
            Who::Member { .. } => Limits::OF_MEMBER,
        }
    }

    /// What an upstream agent is told: an id, and the team's reference for it.
    pub(crate) fn introduction(&self) -> (String, Option<String>) {
        match &self.0 {
            Who::Partner(partner) => (partner.id().to_string(), partner.known.row.reference.clone()),
            Who::Visitor(visitor) => (format!("visitor-{}", visitor.thread), None),
            Who::Member { user, .. } => (format!("member-{user}"), None),
        }
    }

    /// What completing a task costs besides its tokens. Only a partner can be billed.
    pub(crate) fn task_price(&self) -> i64 {
        self.snapshot().agent.task_price.filter(|_| matches!(self.0, Who::Partner(_))).unwrap_or(0)
    }

    /// Waits until the caller's turn may no longer go on. A rotation of the key that began it does not end it.
    pub(crate) async fn access_ended(&self, app: &Publishing) -> DoorRefusal {
        let mut who = self.0.clone();
        loop {
            let still = match &who {
                Who::Partner(partner) => partner.recheck_with_any_secret(app).await.map(Who::Partner),
                Who::Visitor(visitor) => visitor.recheck(app).await.map(Who::Visitor),
                Who::Member { .. } => std::future::pending().await,
            };
            match still {
                Ok(still) => who = still,
                Err(refusal) => return refusal,
            }
        }
    }
}
