//! Passes a model's replies on to the caller as they come.

use std::time::{Duration, Instant};

use a2a::{Artifact, ArtifactUpdate, Part, artifacts::ANSWER};
use models::{End, Event, ProviderError, ReplyStream, TOKENS_PER_SECOND, ToolRequest};
use types::tasks::ModelDetails;

use super::tokens::{TokenCounter, Tokens};
use crate::engines::Output;

/// The most that a model may write in one turn: answer, reasoning and tool calls together.
const MOST_BYTES: usize = 512 * 1024;
const PARAGRAPH: &str = "\n\n";
/// A model that does not reason takes up to this long over its first word.
const USUAL_WAIT: Duration = Duration::from_secs(2);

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
    /// What the model said before it called tools. It has gone out already, and stays in the answer.
    earlier_text: String,
    warnings: Vec<String>,
    /// Of the call that is under way, if its provider may bill reasoning that it does not send.
    silence: Option<Silence>,
}

/// The time before a call's first word of answer.
struct Silence {
    began: Instant,
    lasted: Option<Duration>,
    cap: i64,
}

/// A call that is given up never brings its counts, so its hidden reasoning is estimated from the time that it took.
impl Drop for StreamRelay<'_> {
    fn drop(&mut self) {
        if let Some(Silence { began, lasted, cap }) = self.silence.take() {
            let reasoned = lasted.unwrap_or_else(|| began.elapsed()).saturating_sub(USUAL_WAIT);
            self.assume_output(cap.min((reasoned.as_secs_f64() * TOKENS_PER_SECOND) as i64));
        }
    }
}

impl<'a> StreamRelay<'a> {
    pub fn new(output: &'a dyn Output, tokens: TokenCounter) -> Self {
        Self { output, tokens, received_bytes: 0, earlier_text: String::new(), warnings: Vec::new(), silence: None }
    }

    pub fn received_bytes(&self) -> usize {
        self.received_bytes
    }

    pub fn call_tokens(&self) -> Tokens {
        self.tokens.call_tokens()
    }

    /// Tells the team what the turn goes without.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
            self.report_details();
        }
    }

    /// Charges for the request at once, since the turn can be cancelled at any moment from now.
    pub fn begin_call(&mut self, likely_input: i64, most_hidden_tokens: Option<i64>) {
        self.silence = most_hidden_tokens.map(|cap| Silence { began: Instant::now(), lasted: None, cap });
        self.charge(|tokens| tokens.begin_call(likely_input));
    }

    pub fn end_call(&mut self) {
        self.silence = None;
    }

    /// Raises the call's output to at least `estimate`.
    pub fn assume_output(&mut self, estimate: i64) {
        self.charge(|tokens| tokens.assume_output(estimate));
    }

    pub fn refund_call(&mut self) {
        self.charge(TokenCounter::drop_estimate);
    }

    /// `hang_up_after` is a cap on the output that the provider cannot be relied on to keep.
    pub async fn relay(
        &mut self,
        stream: &mut ReplyStream,
        hang_up_after: Option<i64>,
    ) -> Result<Reply, ProviderError> {
        let mut has_text = false;
        loop {
            match stream.next().await? {
                Event::Received(bytes) => self.receive(bytes, hang_up_after)?,
                Event::Reasoning(text) => self.output.reasoning(&text),
                Event::Text(text) => {
                    if let Some(silence) = &mut self.silence {
                        silence.lasted.get_or_insert_with(|| silence.began.elapsed());
                    }
                    if !std::mem::replace(&mut has_text, true) && !self.earlier_text.is_empty() {
                        self.output.piece(PARAGRAPH);
                    }
                    self.output.piece(&text);
                }
                Event::Retracted if std::mem::take(&mut has_text) => self.retract(),
                Event::Retracted => {}
                Event::Counted(counts) => {
                    self.charge(|tokens| tokens.report(counts));
                    self.report_details();
                }
                Event::End(end) => return Ok(self.end(*end)),
            }
        }
    }

    fn end(&mut self, End { answer, tools }: End) -> Reply {
        let Some(request) = tools else { return if answer.is_empty() { Reply::Nothing } else { Reply::Answer } };
        let is_further_paragraph = !self.earlier_text.is_empty() && !answer.is_empty();
        self.earlier_text.extend([if is_further_paragraph { PARAGRAPH } else { "" }, &answer]);
        Reply::ToolCalls(request)
    }

    /// Replaces the answer with what it was before this reply.
    fn retract(&mut self) {
        let artifact =
            Artifact { name: Some(ANSWER.into()), ..Artifact::new(ANSWER, vec![Part::text(&self.earlier_text)]) };
        self.output.artifact(ArtifactUpdate { artifact, append: false, last_chunk: false });
        self.warn("The model has begun to reason without an opening tag. That text was taken out of the answer.");
    }

    fn receive(&mut self, bytes: usize, hang_up_after: Option<i64>) -> Result<(), ProviderError> {
        self.charge(|tokens| tokens.receive(bytes));
        self.received_bytes += bytes;
        if self.received_bytes > MOST_BYTES {
            return Err(ProviderError::TooMuch(format!("the {MOST_BYTES} bytes that one turn may write")));
        }
        match hang_up_after.filter(|cap| self.tokens.output_tokens() > *cap) {
            Some(cap) => Err(ProviderError::PastCap(cap)),
            None => Ok(()),
        }
    }

    fn charge(&mut self, change: impl FnOnce(&mut TokenCounter)) {
        change(&mut self.tokens);
        self.output.usage(self.tokens.usage());
    }

    fn report_details(&self) {
        let Tokens { cached, reasoning, .. } = self.tokens.tokens();
        let warnings = self.warnings.clone();
        self.output.model_details(ModelDetails { cached_tokens: cached, reasoning_tokens: reasoning, warnings });
    }
}
