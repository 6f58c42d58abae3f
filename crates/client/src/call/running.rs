//! One whole turn with an agent.

use std::time::Duration;

use a2a::{Event, wire::RpcError};
use futures::stream::{BoxStream, StreamExt};
use tokio::time::{Instant, timeout};

use super::{
    CallError, Client, Outgoing,
    transcript::{Arrival, CallEvent, Transcript},
};

const FIRST_POLL_AFTER: Duration = Duration::from_millis(20);
/// Polls come at least this often at first, and later after a twentieth of the time so far.
const USUAL_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long polls may keep failing before the task is given up.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(15 * 60);
/// How long a stream that is left open after one bare message is waited on for another.
const NEXT_MESSAGE_PATIENCE: Duration = Duration::from_secs(10);

type Events = BoxStream<'static, Result<Event, CallError>>;

/// What a reply to a question has to know of the task's earlier turns.
#[derive(Clone, Copy)]
pub enum Earlier {
    /// The caller holds the task's artifacts, if it has any, and applies every update to them.
    Held { has_artifacts: bool },
    /// The caller wants only what is new, so the task is read first.
    Skipped,
}

/// A turn that the agent has taken on.
pub struct RunningCall {
    client: Client,
    /// None once the task has to be polled.
    events: Option<Events>,
    transcript: Transcript,
    started: Instant,
    pause: Duration,
    failing_since: Option<Instant>,
}

impl Client {
    /// Sends a message, and returns once the agent has answered at all. After an error there is no task to follow.
    ///
    /// An agent that does not stream is asked not to block and is then polled, so that its task can be cancelled.
    pub async fn ask(&self, outgoing: &Outgoing, earlier: Earlier) -> Result<RunningCall, CallError> {
        let task_id = &outgoing.message.task_id;
        let mut transcript = match (earlier, task_id) {
            (Earlier::Held { has_artifacts }, _) => Transcript::new(has_artifacts, Vec::new()),
            (Earlier::Skipped, None) => Transcript::default(),
            (Earlier::Skipped, Some(id)) => {
                Transcript::new(false, self.get(id).await.map(|task| task.artifacts).unwrap_or_default())
            }
        };
        match (self.first_event(outgoing).await, task_id) {
            (Ok((first, events)), _) => {
                transcript.read(first, if events.is_some() { Arrival::Stream } else { Arrival::Snapshot });
                Ok(RunningCall::new(self, events, transcript))
            }
            // The agent may be at work on the reply. If it never got it, its task still shows the question.
            (Err(error), Some(id)) if error.is_lost_connection() => {
                Ok(RunningCall::new(self, None, transcript.resuming(id.clone())))
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Follows a task that an earlier call began.
    pub fn follow(&self, task_id: String, has_artifacts: bool) -> RunningCall {
        RunningCall::new(self, None, Transcript::new(has_artifacts, Vec::new()).resuming(task_id))
    }

    /// With the rest of the stream, if there is one.
    async fn first_event(&self, outgoing: &Outgoing) -> Result<(Event, Option<Events>), CallError> {
        let streamed = async {
            let mut events = self.stream(outgoing).await?;
            Ok((events.next().await.ok_or(CallError::CutShort)??, Some(events)))
        };
        if self.route.streaming {
            match streamed.await {
                Err(CallError::Rpc(error)) if refuses_streaming(&error) => {}
                outcome => return outcome,
            }
        }
        // Without blocking, a reply could be answered with the very question that it replies to.
        Ok((self.send(outgoing, outgoing.message.task_id.is_some()).await?, None))
    }
}

/// The Python SDK of 0.3 says so with an internal error.
fn refuses_streaming(error: &RpcError) -> bool {
    let is_unsupported = error.message.to_lowercase().contains("streaming is not supported");
    is_unsupported || matches!(error.code, RpcError::METHOD_NOT_FOUND | RpcError::UNSUPPORTED_OPERATION)
}

impl RunningCall {
    fn new(client: &Client, events: Option<Events>, transcript: Transcript) -> Self {
        let (client, started) = (client.clone(), Instant::now());
        Self { client, events, transcript, started, pause: FIRST_POLL_AFTER, failing_since: None }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The next event. The last is [`CallEvent::End`]; after that there is none.
    pub async fn next(&mut self) -> Result<Option<CallEvent>, CallError> {
        loop {
            if let Some(event) = self.transcript.next_event() {
                return Ok(Some(event));
            }
            if self.transcript.has_ended() {
                return Ok(None);
            }
            let Some(events) = &mut self.events else {
                Box::pin(self.poll()).await?;
                continue;
            };
            let event = match self.transcript.is_one_message() {
                true => timeout(NEXT_MESSAGE_PATIENCE, events.next()).await.ok().flatten(),
                false => events.next().await,
            };
            match event {
                Some(Ok(event)) => self.transcript.read(event, Arrival::Stream),
                // The task outlives a broken connection.
                Some(Err(error)) if error.is_transient() && self.transcript.task_id().is_some() => self.events = None,
                Some(Err(error)) => return Err(error),
                None => {
                    self.events = None;
                    self.transcript.stream_ended();
                }
            }
        }
    }

    async fn poll(&mut self) -> Result<(), CallError> {
        let task_id = self.transcript.task_id().ok_or(CallError::CutShort)?;
        tokio::time::sleep(self.pause).await;
        self.pause = (self.pause * 3 / 2).min((self.started.elapsed() / 20).clamp(USUAL_PAUSE, LONGEST_PAUSE));
        match self.client.get(task_id).await {
            Ok(task) => {
                self.failing_since = None;
                self.transcript.read(Event::Task(task), Arrival::Snapshot);
            }
            Err(error) => {
                let failing_for = self.failing_since.get_or_insert_with(Instant::now).elapsed();
                let is_internal = matches!(&error, CallError::Rpc(error) if error.code == RpcError::INTERNAL);
                if failing_for > OUTAGE_PATIENCE || !(error.is_transient() || is_internal) {
                    return Err(error);
                }
                if let CallError::Status { retry_after: Some(wait), .. } = error {
                    self.pause = self.pause.max(wait.min(OUTAGE_PATIENCE));
                }
            }
        }
        Ok(())
    }
}
