//! What the steps of a message's way hand to each other.

use std::{sync::Arc, time::Duration};

use types::{ReplicaId, Timestamp, tasks::ConversationKind};

use crate::{
    Claim, Result,
    engines::{AgentRuntime, Caller, Ending, Engine, Failure, RequestExtras, Tools},
    people::Member,
    publishing::{AgentSnapshot, access::Partner},
    tasks::{ConversationKey, Tasks, limits::Admission, live::LiveTask, record::RetryKey},
};

/// Whose message it is, and to which agent.
pub(crate) struct Sender<'a> {
    pub app: &'a Tasks,
    pub conversation: ConversationKey,
    pub(super) claim: Claim,
    /// None for a member, who has no limits.
    pub(super) partner: Option<&'a Partner>,
    /// Set only in a member's own chat, the one place where the agent has its notes.
    notes_for: Option<&'a Member>,
    pub(super) snapshot: &'a AgentSnapshot,
    pub(super) runtime: Arc<AgentRuntime>,
    pub(super) extras: RequestExtras,
}

impl<'a> Sender<'a> {
    pub async fn partner(app: &'a Tasks, partner: &'a Partner, claim: &Claim, extras: RequestExtras) -> Result<Self> {
        let (snapshot, runtime) = (&*partner.snapshot, AgentRuntime::of(app, &partner.snapshot).await?);
        Ok(Self {
            app,
            conversation: ConversationKey::of(partner),
            claim: claim.clone(),
            partner: Some(partner),
            notes_for: None,
            snapshot,
            runtime,
            extras,
        })
    }

    pub async fn member(
        app: &'a Tasks,
        member: &'a Member,
        snapshot: &'a AgentSnapshot,
        conversation: ConversationKey,
    ) -> Result<Self> {
        let notes_for = (conversation.kind == ConversationKind::Owner).then_some(member);
        let (runtime, extras) = (AgentRuntime::of(app, snapshot).await?, RequestExtras::default());
        Ok(Self { app, conversation, claim: member.claim(app), partner: None, notes_for, snapshot, runtime, extras })
    }

    pub(super) fn tools(&self) -> Tools {
        match self.notes_for {
            Some(member) => self.runtime.tools_for_member(self.app, member),
            None => self.runtime.tools_for_partner(),
        }
    }

    pub(super) fn turn(&self, live: Arc<LiveTask>, admission: Option<Admission>, beginning: Beginning) -> Turn {
        let (app, partner, engine) = (self.app.clone(), self.partner.cloned(), self.runtime.engine.clone());
        Turn {
            app,
            conversation: self.conversation,
            partner,
            engine,
            live,
            admission,
            beginning,
            extras: self.extras.clone(),
        }
    }
}

/// The work on one message.
pub(super) struct Turn {
    pub app: Tasks,
    pub conversation: ConversationKey,
    pub partner: Option<Partner>,
    pub engine: Arc<dyn Engine>,
    pub live: Arc<LiveTask>,
    pub admission: Option<Admission>,
    pub beginning: Beginning,
    pub extras: RequestExtras,
}

impl Turn {
    pub fn caller(&self) -> Caller {
        match &self.partner {
            Some(partner) => Caller { id: partner.id().to_string(), reference: partner.known.row.reference.clone() },
            None => Caller { id: format!("member-{}", self.conversation.caller), reference: None },
        }
    }

    /// A pure engine answers first, so that its task takes one write instead of two.
    pub fn is_answered_before_storing(&self) -> bool {
        self.engine.is_pure() && matches!(self.beginning, Beginning::NewTask { .. })
    }

    pub fn is_capped(&self) -> bool {
        self.partner.as_ref().is_some_and(|partner| partner.known.row.monthly_tasks.is_some())
    }

    /// What completing the task costs besides its tokens. A member pays nothing.
    pub fn task_price(&self) -> i64 {
        self.partner.as_ref().and_then(|partner| partner.snapshot.agent.task_price).unwrap_or(0)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Beginning {
    NewTask {
        retry_key: RetryKey,
        is_new_thread: bool,
        least_tokens: i64,
    },
    Reply {
        waiting_since: Timestamp,
    },
    /// The turn of a replica that has gone.
    Adopted {
        from: ReplicaId,
    },
}

/// What the engine made of a turn. It does not count if the turn was stopped.
pub(super) struct TurnResult {
    pub ending: Result<Ending, Failure>,
    pub took: Duration,
}
