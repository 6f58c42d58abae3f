//! Passes a model's replies on to the caller as they come.

use models::{End, Event, ProviderError, ReplyStream, ToolRequest};

use super::tokens::TokenCounter;
use crate::engines::Output;

/// The most that a model may write in one turn: answer, reasoning and tool calls together.
const MOST_BYTES: usize = 512 * 1024;

pub(super) enum Reply {
    Answer,
    Nothing,
    ToolCalls(ToolRequest),
}

/// Serves all calls of one turn.
pub(super) struct StreamRelay<'a> {
    pub output: &'a dyn Output,
    tokens: TokenCounter,
    received_bytes: usize,
    has_answered: bool,
}

impl<'a> StreamRelay<'a> {
    pub fn new(output: &'a dyn Output, tokens: TokenCounter) -> Self {
        Self { output, tokens, received_bytes: 0, has_answered: false }
    }

    pub fn received_bytes(&self) -> usize {
        self.received_bytes
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered
    }

    /// Charges for the request at once, since the turn can be cancelled at any moment from now.
    pub fn begin_call(&mut self, request_bytes: usize) {
        self.tokens.begin_call(request_bytes);
        self.output.usage(self.tokens.usage());
    }

    pub fn refund_call(&mut self) {
        self.tokens.forget_call();
        self.output.usage(self.tokens.usage());
    }

    pub async fn relay(&mut self, mut stream: ReplyStream) -> Result<Reply, ProviderError> {
        let mut reply = Reply::Nothing;
        loop {
            match stream.next().await? {
                Event::Received(bytes) => self.count(bytes)?,
                Event::Reasoning(text) => self.output.reasoning(&text),
                Event::Text(text) => {
                    // What the model said before it called a tool has gone out already, and stays its own paragraph.
                    if matches!(reply, Reply::Nothing) && self.has_answered {
                        self.output.piece("\n\n");
                    }
                    (reply, self.has_answered) = (Reply::Answer, true);
                    self.output.piece(&text);
                }
                Event::End(end) => {
                    let End { tokens, outcome } = *end;
                    self.tokens.end_call(tokens);
                    self.output.usage(self.tokens.usage());
                    return Ok(outcome?.map_or(reply, Reply::ToolCalls));
                }
            }
        }
    }

    fn count(&mut self, bytes: usize) -> Result<(), ProviderError> {
        self.tokens.receive(bytes);
        self.output.usage(self.tokens.usage());
        self.received_bytes += bytes;
        if self.received_bytes > MOST_BYTES { Err(ProviderError::TooMuch(MOST_BYTES)) } else { Ok(()) }
    }
}
