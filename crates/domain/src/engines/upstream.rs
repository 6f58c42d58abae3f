//! The engine that asks a counterparty.
//!
//! Only the parts of a message go up, under ids made here. Only text, JSON and the names of tools come down.

use std::time::Duration;

use a2a::{Message, Part, Role, TaskState};
use a2a_client::call::{CallEvent, FinalStatus, RunningCall, fresh_id};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use types::{CounterpartyId, TeamId};

use super::{Ending, Engine, Failure, Output, TurnInput};
use crate::{
    Error, Result,
    catalog::{
        Catalog,
        directory::{
            call,
            call::{Fit, NotCalled},
        },
    },
    store::rows::agent,
};

/// A counterparty that never ends its task would otherwise hold one of the partner's concurrent tasks for ever.
const LONGEST_TURN: Duration = Duration::from_secs(3_600);

#[derive(Clone)]
pub(super) struct Upstream {
    app: Catalog,
    team: TeamId,
    counterparty: CounterpartyId,
}

/// The counterparty's ids for one of our threads. They are kept with our task, and no partner sees them.
#[derive(Serialize, Deserialize)]
struct UpstreamIds {
    counterparty: CounterpartyId,
    context_id: Option<String>,
    task_id: Option<String>,
}

impl Upstream {
    pub fn new(app: &Catalog, agent: &agent::Model) -> Result<Self> {
        let counterparty = agent.counterparty_id.ok_or_else(|| Error::conflict("The agent has no counterparty."))?;
        Ok(Self { app: app.clone(), team: agent.team_id, counterparty })
    }

    /// A thread that began with another counterparty starts afresh.
    fn ids(&self, state: Option<&str>) -> UpstreamIds {
        let kept = state.and_then(|state| serde_json::from_str::<UpstreamIds>(state).ok());
        let none = UpstreamIds { counterparty: self.counterparty, context_id: None, task_id: None };
        kept.filter(|ids| ids.counterparty == self.counterparty).unwrap_or(none)
    }

    /// Runs apart from the turn: if that is cancelled before the counterparty has named its task, this cancels it.
    async fn ask(&self, message: Message) -> Result<RunningCall, NotCalled> {
        let engine = self.clone();
        let (tell, told) = oneshot::channel();
        tokio::spawn(async move {
            let asked = call::ask(&engine.app, engine.team, engine.counterparty, &message, Fit::Adapted).await;
            if let Err(Ok(mut unwanted)) = tell.send(asked)
                && let Ok(Some(CallEvent::Began { task_id: Some(task_id), .. })) = unwanted.next().await
            {
                engine.cancel(&task_id).await;
            }
        });
        told.await.map_err(Error::internal)?
    }

    async fn cancel(&self, task_id: &str) {
        if let Err(cause) = call::cancel(&self.app, self.team, self.counterparty, task_id).await {
            tracing::info!(counterparty = %self.counterparty, cause = ?cause.to_string(), "an upstream task was not cancelled");
        }
    }

    async fn relay(&self, turn: TurnInput, ids: &mut UpstreamIds, output: &dyn Output) -> Result<Ending, Failure> {
        let keep = |ids: &UpstreamIds| output.keep(serde_json::json!(ids).to_string());
        keep(ids);

        let parts = turn.parts.into_iter().map(|part| Part { metadata: None, ..part }).collect();
        let message = Message {
            context_id: ids.context_id.clone(),
            task_id: ids.task_id.clone(),
            ..Message::new(fresh_id(), Role::User, parts)
        };
        let mut running = match self.ask(message).await {
            // The partner can put this right, and a failure would not tell it how.
            Err(NotCalled::Unfit(unfit)) => return Ok(Ending::InputRequired(unfit.to_string())),
            asked => asked?,
        };

        while let Some(event) = running.next().await.map_err(NotCalled::from)? {
            match event {
                CallEvent::Began { task_id, context_id } => {
                    (ids.task_id, ids.context_id) = (task_id, context_id.or(ids.context_id.take()));
                    keep(ids);
                }
                CallEvent::Text(piece) => output.piece(&piece),
                CallEvent::Data(data) => output.data(data),
                // Its address would show the partner where the agent runs.
                CallEvent::File(_) => output.piece("\n\n[The answer included a file, which cannot be passed on.]\n\n"),
                CallEvent::Remark(text) => output.reasoning(&text),
                CallEvent::Tool(name) => output.tool_used(&name),
                CallEvent::End(ending) => return conclude(ending),
            }
        }
        Err(Failure("The counterparty's answer had no end.".into()))
    }
}

#[async_trait]
impl Engine for Upstream {
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        let mut ids = self.ids(turn.state.as_deref());
        ids.task_id = ids.task_id.filter(|_| turn.is_reply);
        if let Ok(ending) = tokio::time::timeout(LONGEST_TURN, self.relay(turn, &mut ids, output)).await {
            return ending;
        }
        if let Some(task_id) = &ids.task_id {
            self.cancel(task_id).await;
        }
        Err(Failure(format!("The counterparty was still at work after {} minutes.", LONGEST_TURN.as_secs() / 60)))
    }

    async fn abandon(&self, state: &str) {
        if let Some(task_id) = self.ids(Some(state)).task_id {
            self.cancel(&task_id).await;
        }
    }
}

fn conclude(FinalStatus { state, note }: FinalStatus) -> Result<Ending, Failure> {
    const LONGEST_CAUSE: usize = 1_000;
    match state {
        TaskState::Completed => Ok(Ending::Completed),
        TaskState::InputRequired => Ok(Ending::InputRequired(note.unwrap_or_else(|| "More input is needed.".into()))),
        // A demand for authentication is the team's to meet, and may name the counterparty's addresses.
        _ => {
            let said: String = note.unwrap_or_default().chars().take(LONGEST_CAUSE).collect();
            let state = state.name(a2a::Revision::V03);
            Err(Failure(format!("The counterparty's task ended as {state}. {said}").trim_end().to_owned()))
        }
    }
}

impl From<NotCalled> for Failure {
    fn from(cause: NotCalled) -> Self {
        Self(cause.to_string())
    }
}
