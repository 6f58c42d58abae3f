//! Telling a counterparty that one of its tasks is no longer wanted.

use std::time::Duration;

use a2a_client::call::{CallEvent, Client, RunningCall};
use http::HeaderMap;
use types::{CounterpartyId, TeamId};

use super::{UpstreamTask, up};
use crate::{
    catalog::directory::call::{self, NotCalled},
    engines::{Engines, Failure},
};

/// In seconds, before each further attempt.
const PAUSES: [u64; 5] = [1, 2, 4, 8, 16];

/// Cancels the task in `state`. It needs no engine, since the agent may have another by now, or be deleted.
pub(crate) async fn abandon(app: &Engines, team: TeamId, state: &str) {
    if let Some(task) = UpstreamTask::kept_as(state).filter(|task| !task.has_ended)
        && let Some(task_id) = &task.task_id
    {
        let task = &task;
        persist(task.counterparty, || async move {
            Ok(client_for(app, team, task).await?.cancel(task_id).await.map(drop)?)
        })
        .await;
    }
}

/// For a task that has begun. Every call names its caller.
pub(super) async fn client_for(app: &Engines, team: TeamId, task: &UpstreamTask) -> Result<Client, NotCalled> {
    let client = call::client_of(app, team, task.counterparty).await?;
    Ok(client.with_headers(up::headers(&task.caller, HeaderMap::new())))
}

/// A call on its way to its turn. If that has stopped and never takes it, nobody else knows the task, so this cancels it.
pub(super) struct Unclaimed {
    pub app: Engines,
    pub counterparty: CounterpartyId,
    pub call: Option<RunningCall>,
}

impl Drop for Unclaimed {
    fn drop(&mut self) {
        let Some(mut call) = self.call.take().filter(|_| !self.app.handing_over.is_cancelled()) else { return };
        let counterparty = self.counterparty;
        tokio::spawn(async move {
            if let Ok(Some(CallEvent::Began { task_id: Some(task_id), .. })) = call.next().await {
                let (client, task_id) = (&call.client().clone(), &task_id);
                persist(counterparty, || async move { Ok(client.cancel(task_id).await.map(drop)?) }).await;
            }
        });
    }
}

async fn persist<Attempt: Future<Output = Result<(), NotCalled>>>(
    counterparty: CounterpartyId,
    attempt: impl Fn() -> Attempt,
) {
    let mut pauses = PAUSES.into_iter();
    while let Err(cause) = attempt().await {
        let failure = Failure::from(cause);
        let Some(seconds) = pauses.next().filter(|_| failure.may_pass) else {
            return tracing::info!(%counterparty, cause = failure.gist(), "an upstream task was not cancelled");
        };
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }
}
