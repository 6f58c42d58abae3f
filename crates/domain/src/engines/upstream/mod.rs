//! The engine that asks a counterparty. [`up`] says what goes to it, and [`down`] what comes back.

mod cancel;
mod down;
mod up;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use a2a::Part;
use a2a_client::call::{CallEvent, Earlier, Outgoing, RunningCall};
use async_trait::async_trait;
use http::HeaderMap;
use serde::{Deserialize, Serialize};
use types::{CounterpartyId, TeamId, Timestamp, agents::UpstreamOptions, tasks::TaskState};

pub(crate) use self::cancel::abandon;
use self::{cancel::Unclaimed, down::AnswerRelay};
use super::{Caller, Ending, Engine, Engines, Failure, Output, Start, TurnInput, TurnMemory};
use crate::{
    Error, ErrorKind, Result,
    base::trace::{KeyValue, SpanKind},
    catalog::directory::call::{self, Callee, Fit, NotCalled, Request},
    publishing::AgentSnapshot,
};

/// How far the counterparty's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(300);
const LONGEST_ID: usize = 8_192;
/// Many events can be ready together, and a small one can be much work on a large task.
const LONGEST_STRETCH: Duration = Duration::from_millis(2);
const LOST: &str = "The server stopped before the counterparty had named its task, and the task could not be found.";

pub(super) struct Upstream {
    app: Engines,
    team: TeamId,
    counterparty: CounterpartyId,
    /// It lasts as long as the agent's snapshot, which the same changes make stale.
    callee: Arc<Callee>,
    options: UpstreamOptions,
    /// The URIs of the extensions on the card.
    extensions: Vec<String>,
}

/// The counterparty's side of one of our tasks. It is kept with our task, and no partner sees it.
#[derive(Serialize, Deserialize)]
struct UpstreamTask {
    counterparty: CounterpartyId,
    context_id: Option<String>,
    task_id: Option<String>,
    #[serde(default)]
    has_ended: bool,
    #[serde(default)]
    caller: Caller,
    /// What stands for each file that has been fetched, by the agent's address for it.
    #[serde(default)]
    served: HashMap<String, String>,
}

impl UpstreamTask {
    fn kept_as(state: &str) -> Option<Self> {
        serde_json::from_str(state).ok()
    }

    fn keep(&self, output: &dyn Output) {
        output.keep(serde_json::to_string(self).expect("it has only text keys"));
    }
}

impl Upstream {
    pub async fn new(app: &Engines, AgentSnapshot { agent, extensions, .. }: &AgentSnapshot) -> Result<Self> {
        let counterparty = agent.counterparty_id.ok_or_else(|| Error::conflict("The agent has no counterparty."))?;
        let (options, extensions) = (agent.upstream_options()?, extensions.clone());
        let callee = Arc::new(Callee::load(app, agent.team_id, counterparty).await?);
        Ok(Self { app: app.clone(), team: agent.team_id, counterparty, callee, options, extensions })
    }

    /// None for a task at another counterparty than today's.
    fn ours(&self, state: &str) -> Option<UpstreamTask> {
        UpstreamTask::kept_as(state).filter(|task| task.counterparty == self.counterparty)
    }

    /// Where the turn goes. A running turn stays with its counterparty; a thread that began with another starts afresh.
    fn task_for(&self, TurnInput { setting, .. }: &TurnInput) -> UpstreamTask {
        let own = match setting.start {
            Start::Adopted => setting.task_state.as_deref().and_then(UpstreamTask::kept_as),
            Start::NewTask | Start::Reply(_) => setting.task_state.as_deref().and_then(|state| self.ours(state)),
        };
        let (counterparty, context_id, task_id, served) = match own {
            Some(own) => (own.counterparty, own.context_id, own.task_id, own.served),
            None => {
                let earlier = setting.thread_state.as_deref().and_then(|state| self.ours(state));
                (self.counterparty, earlier.and_then(|earlier| earlier.context_id), None, HashMap::new())
            }
        };
        UpstreamTask { counterparty, context_id, task_id, served, has_ended: false, caller: setting.caller.clone() }
    }

    async fn relay(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        let mut task = self.task_for(&turn);
        let open_calls = up::open_calls(&turn.setting.start);
        // Boxed, so that setting up takes no room while the stream is open.
        let begun = match turn.setting.start {
            Start::Adopted => Ok(Box::pin(self.take_up(&turn, &task, output.memory())).await?),
            Start::NewTask | Start::Reply(_) => Box::pin(self.begin(turn, &mut task, output.memory())).await,
        };
        let mut running = match begun {
            // The partner can put these right, and a failure would not tell it how.
            Err(NotCalled::Unfit(unfit)) => {
                let parts = [Part::text(unfit.to_string())].into_iter().chain(open_calls).collect();
                return Ok(Ending::saying(TaskState::InputRequired, parts));
            }
            Err(refusal @ NotCalled::OwnAddress) => {
                return Ok(Ending::saying(TaskState::Rejected, vec![Part::text(refusal.to_string())]));
            }
            begun => begun?,
        };
        let mut answer = AnswerRelay::new(self, running.client().clone(), task.served.clone(), output);
        let mut worked = Duration::ZERO;
        while let Some(event) = running.next().await.map_err(NotCalled::from)? {
            let began = Instant::now();
            match event {
                CallEvent::Began { task_id, context_id } => {
                    if task_id.iter().chain(&context_id).any(|id| id.len() > LONGEST_ID) {
                        return Err(Failure::lasting(format!(
                            "The counterparty gave an id of over {LONGEST_ID} bytes."
                        )));
                    }
                    (task.task_id, task.context_id) = (task_id, context_id.or(task.context_id.take()));
                    task.keep(output);
                }
                CallEvent::Artifact(update, seen) => answer.artifact(update, seen).await?,
                CallEvent::Metadata(metadata) => answer.task_metadata(metadata),
                CallEvent::Remark(text) => output.reasoning(&text),
                CallEvent::Tool(name) => output.tool_used(&name),
                CallEvent::End(status) => {
                    task.has_ended = status.state.is_terminal();
                    let ending = Box::pin(answer.ending(status)).await;
                    task.served = answer.served;
                    task.keep(output);
                    return ending;
                }
            }
            worked += began.elapsed();
            if worked > LONGEST_STRETCH {
                worked = Duration::ZERO;
                tokio::task::yield_now().await;
            }
            answer.settle().await;
        }
        Err(Failure::passing("The counterparty's answer had no end."))
    }

    async fn begin(
        &self,
        turn: TurnInput,
        task: &mut UpstreamTask,
        memory: &TurnMemory,
    ) -> Result<RunningCall, NotCalled> {
        let earlier = Earlier::Held { has_artifacts: turn.setting.has_artifacts };
        let references = turn.setting.referenced_states.iter().filter_map(|state| self.ours(state)?.task_id).collect();
        let headers = up::headers(&task.caller, turn.setting.extras.headers.clone());
        let mut outgoing = up::outgoing(turn, references);
        (outgoing.message.task_id, outgoing.message.context_id) = (task.task_id.clone(), task.context_id.clone());
        let may_have_expired = task.context_id.clone().filter(|_| task.task_id.is_none());
        let afresh = may_have_expired.map(|context| (context, outgoing.clone(), headers.clone()));
        match (self.ask(outgoing, headers, earlier, memory).await, afresh) {
            (Err(NotCalled::Call(error)), Some((context, mut outgoing, headers)))
                if error.may_refuse_context(&context) =>
            {
                (outgoing.message.context_id, task.context_id) = (None, None);
                self.ask(outgoing, headers, earlier, memory).await
            }
            (asked, _) => asked,
        }
    }

    /// Runs apart from the turn, so that the counterparty's task is known and cancelled even if the turn stops first.
    async fn ask(
        &self,
        outgoing: Outgoing,
        headers: HeaderMap,
        earlier: Earlier,
        memory: &TurnMemory,
    ) -> Result<RunningCall, NotCalled> {
        let (app, callee, id) = (self.app.clone(), self.callee.clone(), self.counterparty);
        let (claim, room) = (memory.claim.clone(), memory.reading.clone());
        let request = Request { outgoing, headers, fit: Fit::Adapted, earlier, claim, room };
        let asking = tokio::spawn(async move {
            let asked = call::ask(&app, &callee, request).await;
            asked.map(|call| Unclaimed { app, counterparty: id, call: Some(call) })
        });
        let claimed = asking.await.map_err(Error::internal)??.call.take();
        Ok(claimed.ok_or_else(|| Error::internal("a call was claimed twice"))?)
    }

    /// The message is never sent again, because the counterparty may have acted on it.
    async fn take_up(
        &self,
        turn: &TurnInput,
        task: &UpstreamTask,
        memory: &TurnMemory,
    ) -> Result<RunningCall, Failure> {
        let client = cancel::client_for(&self.app, self.team, task).await?.with_room(memory.reading.clone());
        let task_id = match &task.task_id {
            Some(task_id) => task_id.clone(),
            None => {
                let since = (turn.setting.began_at - CLOCK_SKEW).to_string();
                let found = client.find_task_of(&up::message_id(turn), &since).await;
                found.ok().flatten().ok_or_else(|| Failure::passing(LOST))?.id
            }
        };
        Ok(client.follow(task_id, turn.setting.has_artifacts))
    }
}

#[async_trait]
impl Engine for Upstream {
    async fn answer(&self, mut turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        let span = turn.setting.span.child(SpanKind::Client, || {
            let attributes = vec![
                KeyValue::new("gen_ai.operation.name", "invoke_agent"),
                KeyValue::new("gen_ai.provider.name", "a2a"),
                KeyValue::new("gen_ai.agent.id", self.counterparty.to_string()),
            ];
            ("invoke_agent".into(), attributes)
        });
        span.pass_on(&mut turn.setting.extras.headers);
        let seconds = self.options.longest_turn_seconds;
        let left = (turn.setting.began_at + Duration::from_secs(seconds.into())).since(Timestamp::now());
        let too_long = |_| Failure::lasting(format!("The counterparty was still at work after {seconds} seconds."));
        // An adopted task gets a look even if its time ran out while no server was up.
        let left = if let Start::Adopted = turn.setting.start { left.max(Duration::from_secs(10)) } else { left };
        let ending = tokio::time::timeout(left, self.relay(turn, output)).await.map_err(too_long).flatten();
        ending.inspect_err(|failure| span.fail("failed", || failure.gist().into()))
    }

    fn history_bytes(&self) -> usize {
        0
    }

    fn outlives_us(&self) -> bool {
        true
    }
}

impl From<NotCalled> for Failure {
    fn from(cause: NotCalled) -> Self {
        let may_pass = match &cause {
            NotCalled::Call(error) => error.is_transient(),
            NotCalled::Card(_) => true,
            NotCalled::Ours(error) => error.kind == ErrorKind::Unavailable,
            NotCalled::Stopped(_) | NotCalled::Unfit(_) | NotCalled::OwnAddress => false,
        };
        let unquoted = match &cause {
            NotCalled::Call(error) => format!("The call to the counterparty failed: {}.", error.gist()),
            NotCalled::Unfit(_) => "The message does not fit the counterparty's card.".into(),
            _ => cause.to_string(),
        };
        Self { may_pass, ..Self::quoting(cause.to_string(), unquoted) }
    }
}
