//! One whole turn with an agent.

use std::time::Duration;

use a2a::{Event, Message};
use futures::stream::{BoxStream, StreamExt};
use outbound::TransferError;

use super::{
    CallError, Client, MAX_REPLY_BYTES,
    transcript::{CallEvent, Transcript},
};

const FIRST_POLL_AFTER: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// A turn that the agent has taken on.
pub struct RunningCall {
    client: Client,
    /// None once the task has to be polled.
    events: Option<BoxStream<'static, Result<Event, CallError>>>,
    transcript: Transcript,
    pause: Duration,
    reported_bytes: usize,
}

impl Client {
    /// Sends a message, and returns once the agent has answered at all. So an error means that no turn began.
    ///
    /// An agent that does not stream is asked not to block and is then polled, so that its task can be cancelled.
    pub async fn ask(&self, message: &Message) -> Result<RunningCall, CallError> {
        let mut transcript = Transcript::default();
        if let Some(task_id) = &message.task_id {
            // A task that is replied to will show its earlier artifacts again, and they are no part of this answer.
            transcript.skip(self.get(task_id).await.map(|task| task.artifacts).unwrap_or_default());
        }

        let mut events = None;
        let first = if self.route.streaming {
            events.insert(self.stream(message).await?).next().await.ok_or(CallError::CutShort)??
        } else {
            // Without blocking, a reply could be answered with the very question that it replies to.
            self.send(message, message.task_id.is_some()).await?
        };
        transcript.read(first, events.is_some());
        Ok(RunningCall { client: self.clone(), events, transcript, pause: FIRST_POLL_AFTER, reported_bytes: 0 })
    }
}

impl RunningCall {
    /// The next event. The last is [`CallEvent::End`]; after that there is none.
    pub async fn next(&mut self) -> Result<Option<CallEvent>, CallError> {
        loop {
            if let Some(event) = self.transcript.next_event() {
                self.reported_bytes += event.weight();
                if self.reported_bytes > MAX_REPLY_BYTES {
                    return Err(TransferError::TooLarge(MAX_REPLY_BYTES).into());
                }
                return Ok(Some(event));
            }
            if self.transcript.has_ended() {
                return Ok(None);
            }
            match &mut self.events {
                Some(events) => match events.next().await {
                    Some(Ok(event)) => self.transcript.read(event, true),
                    // The task outlives a broken connection.
                    Some(Err(error)) if !error.is_disconnection() => return Err(error),
                    _ => {
                        self.events = None;
                        self.transcript.stream_closed();
                    }
                },
                None => self.poll().await?,
            }
        }
    }

    async fn poll(&mut self) -> Result<(), CallError> {
        let task_id = self.transcript.task_id().ok_or(CallError::CutShort)?;
        tokio::time::sleep(self.pause).await;
        self.pause = (self.pause * 3 / 2).min(LONGEST_PAUSE);
        let task = self.client.get(task_id).await?;
        self.transcript.read(Event::Task(task), false);
        Ok(())
    }
}
