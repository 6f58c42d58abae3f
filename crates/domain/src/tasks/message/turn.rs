//! What the steps of a message's way hand to each other.

use std::{sync::Arc, time::Duration};

use types::{ReplicaId, Timestamp, tasks::ConversationKind};

use super::observe;
use crate::{
    Claim, Result,
    base::trace::Span,
    engines::{self, AgentRuntime, Ending, Engine, Failure, RequestExtras, Tools},
    people::Member,
    publishing::{AgentSnapshot, access::Caller},
    tasks::{ConversationKey, Tasks, live::LiveTask, record::RetryKey},
};

/// Whose message it is, and to which agent.
pub(crate) struct Sender<'a> {
    pub app: &'a Tasks,
    pub conversation: ConversationKey,
    pub(super) claim: Claim,
    pub(super) caller: Caller,
    /// Set only in a member's own chat, the one place where the agent has its notes.
    notes_for: Option<&'a Member>,
    pub(super) runtime: Arc<AgentRuntime>,
    pub(super) extras: RequestExtras,
    pub(super) span: Span,
}

impl<'a> Sender<'a> {
    pub async fn new(app: &'a Tasks, caller: Caller, claim: Claim, extras: RequestExtras) -> Result<Self> {
        let span = observe::message_span(&caller, &extras.headers);
        let runtime = AgentRuntime::of(app, caller.snapshot()).await?;
        Ok(Self {
            app,
            conversation: ConversationKey::of(&caller),
            claim,
            caller,
            notes_for: None,
            runtime,
            extras,
            span,
        })
    }

    pub async fn member(
        app: &'a Tasks,
        member: &'a Member,
        snapshot: Arc<AgentSnapshot>,
        kind: ConversationKind,
    ) -> Result<Self> {
        let caller = Caller::member(member.user(), kind, snapshot);
        let sender = Self::new(app, caller, member.claim(app), RequestExtras::default()).await?;
        Ok(Self { notes_for: (kind == ConversationKind::Owner).then_some(member), ..sender })
    }

    pub(super) fn tools(&self) -> Tools {
        match self.notes_for {
            Some(member) => self.runtime.tools_for_member(self.app, member),
            None => self.runtime.tools_for_partner(),
        }
    }

    pub(super) fn turn(&self, live: Arc<LiveTask>, beginning: Beginning) -> Turn {
        let (app, caller, engine) = (self.app.clone(), Some(self.caller.clone()), self.runtime.engine.clone());
        Turn {
            app,
            conversation: self.conversation,
            caller,
            engine,
            live,
            beginning,
            extras: self.extras.clone(),
            span: self.span.clone(),
        }
    }
}

/// The work on one message.
pub(super) struct Turn {
    pub app: Tasks,
    pub conversation: ConversationKey,
    /// None in an adopted turn whose caller has lost access, which is stopped before it runs.
    pub caller: Option<Caller>,
    pub engine: Arc<dyn Engine>,
    pub live: Arc<LiveTask>,
    pub beginning: Beginning,
    pub extras: RequestExtras,
    pub span: Span,
}

impl Turn {
    pub fn introduction(&self) -> engines::Caller {
        let (id, reference) = self.caller.as_ref().map(Caller::introduction).unwrap_or_default();
        engines::Caller { id, reference }
    }

    /// A pure engine answers first, so that its task takes one write instead of two.
    pub fn is_answered_before_storing(&self) -> bool {
        self.engine.is_pure() && matches!(self.beginning, Beginning::NewTask { .. })
    }

    /// A model's engine runs as far as its first call, so that one write stores the task and reserves that call's tokens.
    pub fn is_begun_before_storing(&self) -> bool {
        self.engine.uses_tokens() && matches!(self.beginning, Beginning::NewTask { .. })
    }

    pub fn is_capped(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.limits().tasks.is_some())
    }

    pub fn task_price(&self) -> i64 {
        self.caller.as_ref().map_or(0, Caller::task_price)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Beginning {
    NewTask {
        retry_key: RetryKey,
        is_new_thread: bool,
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
