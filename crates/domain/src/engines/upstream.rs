//! The engine that asks a counterparty.
//!
//! Only the parts of a message go up, under ids made here. Only text, JSON and the names of tools come down.

use std::time::Duration;

use a2a::{
    Message, Part, Role, TaskState,
    client::{Exchange, Step, fresh_id},
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use types::{CounterpartyId, TeamId};

use super::{Ending, Engine, Failure, Output, Turn};
use crate::{
    App, Error, Result,
    app::WeakApp,
    directory::call::{self, Fit, NotCalled},
    rows::agent,
};

/// A counterparty that never ends its task would otherwise hold one of the partner's places for ever.
const LONGEST_TURN: Duration = Duration::from_secs(3_600);

#[derive(Clone)]
pub(super) struct Upstream {
    /// Weak, because the app's cache holds this engine.
    app: WeakApp,
    team: TeamId,
    counterparty: CounterpartyId,
}

/// The counterparty's ids for one of our threads. They are kept with our task, and no partner sees them.
#[derive(Serialize, Deserialize)]
struct Place {
    counterparty: CounterpartyId,
    context_id: Option<String>,
    task_id: Option<String>,
}

impl Upstream {
    pub fn new(app: &App, agent: &agent::Model) -> Result<Self> {
        let counterparty = agent.counterparty_id.ok_or_else(|| Error::conflict("The agent has no counterparty."))?;
        Ok(Self { app: app.downgrade(), team: agent.team_id, counterparty })
    }

    /// A thread that began with another counterparty starts afresh.
    fn place(&self, state: Option<&str>) -> Place {
        let kept = state.and_then(|state| serde_json::from_str::<Place>(state).ok());
        let nowhere = Place { counterparty: self.counterparty, context_id: None, task_id: None };
        kept.filter(|place| place.counterparty == self.counterparty).unwrap_or(nowhere)
    }

    /// Runs apart from the turn: if that is cancelled before the counterparty has named its task, this cancels it.
    async fn ask(&self, message: Message) -> Result<Exchange, NotCalled> {
        let (engine, app) = (self.clone(), self.app.upgrade().ok_or_else(Error::unavailable)?);
        let (tell, told) = oneshot::channel();
        tokio::spawn(async move {
            let asked = call::ask(&app, engine.team, engine.counterparty, &message, Fit::Adapted).await;
            if let Err(Ok(mut unwanted)) = tell.send(asked)
                && let Ok(Some(Step::Began { task_id: Some(task_id), .. })) = unwanted.next().await
            {
                engine.cancel(&task_id).await;
            }
        });
        told.await.map_err(Error::internal)?
    }

    async fn cancel(&self, task_id: &str) {
        if let Some(app) = self.app.upgrade()
            && let Err(cause) = call::cancel(&app, self.team, self.counterparty, task_id).await
        {
            tracing::info!(counterparty = %self.counterparty, cause = ?cause.to_string(), "an upstream task was not cancelled");
        }
    }

    async fn relay(&self, turn: Turn, place: &mut Place, output: &dyn Output) -> Result<Ending, Failure> {
        let keep = |place: &Place| output.keep(serde_json::json!(place).to_string());
        keep(place);

        let parts = turn.parts.into_iter().map(|part| Part { metadata: None, ..part }).collect();
        let message = Message {
            context_id: place.context_id.clone(),
            task_id: place.task_id.clone(),
            ..Message::new(fresh_id(), Role::User, parts)
        };
        let mut exchange = match self.ask(message).await {
            // The partner can put this right, and a failure would not tell it how.
            Err(NotCalled::Unfit(unfit)) => return Ok(Ending::InputRequired(unfit.to_string())),
            asked => asked?,
        };

        while let Some(step) = exchange.next().await.map_err(NotCalled::from)? {
            match step {
                Step::Began { task_id, context_id } => {
                    (place.task_id, place.context_id) = (task_id, context_id.or(place.context_id.take()));
                    keep(place);
                }
                Step::Text(piece) => output.piece(&piece),
                Step::Data(data) => output.data(data),
                // Its address would lead past the door.
                Step::File(_) => output.piece("\n\n[The answer included a file, which cannot be passed on.]\n\n"),
                Step::Remark(text) => output.reasoning(&text),
                Step::Tool(name) => output.step(&name),
                Step::End(ending) => return conclude(ending),
            }
        }
        Err(Failure("The counterparty's answer had no end.".into()))
    }
}

#[async_trait]
impl Engine for Upstream {
    async fn answer(&self, turn: Turn, output: &dyn Output) -> Result<Ending, Failure> {
        let mut place = self.place(turn.state.as_deref());
        place.task_id = place.task_id.filter(|_| turn.is_reply);
        if let Ok(ending) = tokio::time::timeout(LONGEST_TURN, self.relay(turn, &mut place, output)).await {
            return ending;
        }
        if let Some(task_id) = &place.task_id {
            self.cancel(task_id).await;
        }
        Err(Failure(format!("The counterparty was still at work after {} minutes.", LONGEST_TURN.as_secs() / 60)))
    }

    async fn abandon(&self, state: &str) {
        if let Some(task_id) = self.place(Some(state)).task_id {
            self.cancel(&task_id).await;
        }
    }
}

fn conclude(a2a::client::Ending { state, note }: a2a::client::Ending) -> Result<Ending, Failure> {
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
