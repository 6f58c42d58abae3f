//! A provider's reply, as events that are the same for every protocol.

use std::time::Duration;

use futures::StreamExt;
use serde_json::Value;

use crate::{
    body::{Frame, Frames, parse},
    error::ProviderError,
    event::Event,
    quirks::Quirks,
    request::Effort,
    sink::Sink,
    think::{Beginning, Splitter},
    wire::Decoder,
};

/// How long the token counts may take once the reply has said why it ends.
const COUNTS_TIMEOUT: Duration = Duration::from_secs(5);

pub struct ReplyStream {
    frames: Frames,
    decoder: Box<dyn Decoder>,
    sink: Sink,
    effort: Option<Effort>,
    /// Reported after the events that came before it.
    error: Option<ProviderError>,
}

impl ReplyStream {
    pub(crate) fn new(frames: Frames, decoder: Box<dyn Decoder>, beginning: Beginning, effort: Option<Effort>) -> Self {
        Self { frames, decoder, sink: Sink::new(Splitter::new(beginning)), effort, error: None }
    }

    /// The last event is [`Event::End`]. Any other ending is an error.
    pub async fn next(&mut self) -> Result<Event, ProviderError> {
        loop {
            if let Some(event) = self.sink.next_event() {
                return Ok(event);
            }
            if let Some(error) = self.error.take() {
                return Err(error);
            }
            self.error = match self.sink.is_over {
                true => self.sink.finish(self.decoder.tool_request()).err(),
                false => self.read().await.err(),
            };
        }
    }

    /// Adds to `quirks` what the reply has shown of how the model begins.
    pub fn teach(&self, quirks: &mut Quirks) {
        match self.sink.omits_opening_tag() {
            Some(true) => quirks.omits_opening_tag = true,
            Some(false) if !quirks.plain_efforts.contains(&self.effort) => quirks.plain_efforts.push(self.effort),
            Some(false) | None => {}
        }
    }

    async fn read(&mut self) -> Result<(), ProviderError> {
        // One read from the socket can hold thousands of events.
        tokio::task::coop::consume_budget().await;
        let frame = match self.sink.has_stopped() {
            false => self.frames.next().await.ok_or(ProviderError::Cut)??,
            true => match tokio::time::timeout(COUNTS_TIMEOUT, self.frames.next()).await {
                Err(_) | Ok(None | Some(Err(ProviderError::Cut | ProviderError::Stalled))) => Frame::Done,
                Ok(Some(frame)) => frame?,
            },
        };
        match frame {
            Frame::Done => self.sink.is_over = true,
            Frame::Event(event) if self.decoder.text_event(&event, &mut self.sink).is_some() => {}
            Frame::Event(event) => match parse(&event) {
                // The counts that follow the reason for stopping can be cut off.
                Err(ProviderError::Cut) if self.sink.has_stopped() => self.sink.is_over = true,
                event => self.decode(&event?, false)?,
            },
            Frame::Whole(reply) => {
                // Gemini's unstreamed form is the list of its events.
                for reply in reply.as_array().map_or(std::slice::from_ref(&reply), Vec::as_slice) {
                    self.decode(reply, true)?;
                }
                if !self.sink.has_stopped() && !self.sink.has_events() {
                    return Err(ProviderError::Unreadable("its reply has another shape".into()));
                }
                self.sink.is_over = true;
            }
        }
        Ok(())
    }

    fn decode(&mut self, event: &Value, is_whole: bool) -> Result<(), ProviderError> {
        // An event with an error can have counts too.
        match is_whole {
            true => self.decoder.whole(event, &mut self.sink)?,
            false => self.decoder.event(event, &mut self.sink)?,
        }
        ProviderError::reported_in(event).map_or(Ok(()), Err)
    }
}
