//! The calls of one turn.

use std::time::Duration;

use http::HeaderMap;
use models::{Call, Effort, ProviderError, Quirks, Request, ToolRequest, USUAL_CAP};
use types::connections::ConnectionKind;

use super::{
    Model, prompt,
    relay::{Reply, StreamRelay},
    spans,
    tokens::{TokenCounter, Tokens},
    toolbox::Toolbox,
};
use crate::{
    base::trace::Span,
    catalog::connections::quirks,
    engines::{Budget, CallSize, Ending, Failure, Output, TurnInput},
};

/// The most calls to the model in one turn, not counting retries.
const MOST_STEPS: usize = 8;
/// The most tool calls of one step that are run.
const MOST_CALLS: usize = 16;
/// The pause before each further try of a step, unless the provider names its own.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(1_000)];
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

const HISTORY_LOST: &str = "The thread is longer than the room for it, so its oldest or longest messages were cut.";
const TOOLS_DROPPED: &str = "The model's first reply was empty, so it was asked again without tools.";
const OUT_OF_TOKENS: &str = "The answer was cut short, because this key's tokens for the month ran out.";

pub(super) struct ModelTurn<'a> {
    model: &'a Model,
    budget: Box<dyn Budget>,
    request: Request,
    toolbox: Toolbox,
    quirks: Quirks,
    offers_tools: bool,
    answer_now: bool,
    relay: StreamRelay<'a>,
    span: Span,
    /// Of the call that is under way.
    call_span: Span,
}

enum CallError {
    Provider(ProviderError),
    Budget(Failure),
}

impl CallError {
    /// `cut_cap` is the call's cap, if the budget has cut that.
    fn of(error: ProviderError, cut_cap: Option<i64>) -> Self {
        match error {
            ProviderError::OutOfTokens(_) | ProviderError::PastCap(_) if cut_cap.is_some() => {
                Self::Budget(Failure::told(OUT_OF_TOKENS))
            }
            error => Self::Provider(error),
        }
    }
}

impl<'a> ModelTurn<'a> {
    pub async fn begin(model: &'a Model, mut turn: TurnInput, output: &'a dyn Output) -> Result<Self, Failure> {
        let budget = turn.setting.budget.take().ok_or_else(|| Failure::lasting("The turn was given no budget."))?;
        let (request, has_lost_history) = prompt::opening(model, &mut turn).await?;
        let mut relay = StreamRelay::new(output, TokenCounter::new(model.prices));
        if has_lost_history {
            relay.warn(HISTORY_LOST);
        }
        let (toolbox, quirks) = (Toolbox::new(turn.tools, model.window.results_bytes()), model.quirks.clone());
        let (span, call_span) = (turn.setting.span, Span::default());
        Ok(Self {
            model,
            budget,
            request,
            toolbox,
            quirks,
            offers_tools: true,
            answer_now: false,
            relay,
            span,
            call_span,
        })
    }

    pub async fn run(mut self) -> Result<Ending, Failure> {
        let mut was_empty = false;
        for step in 1..=MOST_STEPS {
            self.answer_now |= step == MOST_STEPS;
            match self.step().await? {
                Reply::Answer => return Ok(Ending::COMPLETED),
                Reply::Nothing if was_empty || step == MOST_STEPS => {
                    return Err(Failure::passing("The model ended its turn without an answer."));
                }
                // Some servers drop a tool call that they cannot parse, and send nothing in its place.
                Reply::Nothing if step == 1 && !self.quirks.refuses_tools => {
                    (was_empty, self.offers_tools) = (true, false);
                    self.relay.warn(TOOLS_DROPPED);
                }
                Reply::Nothing => (was_empty, self.answer_now) = (true, true),
                Reply::ToolCalls(_) if step == MOST_STEPS => {}
                Reply::ToolCalls(request) => Box::pin(self.run_tools(request)).await,
            }
        }
        Err(Failure::lasting(format!("The model was still calling tools after {MOST_STEPS} steps.")))
    }

    /// One call, tried again only while nothing of it has reached the caller.
    async fn step(&mut self) -> Result<Reply, Failure> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let received_bytes = self.relay.received_bytes();
            let outcome = self.call().await;
            self.relay.end_call();
            self.end_call_span(&outcome);
            let error = match outcome {
                Ok(reply) => return Ok(reply),
                Err(CallError::Budget(failure)) => return Err(failure),
                Err(CallError::Provider(error)) => error,
            };
            if error.is_about_window() && self.request.drop_older_half_of_history() {
                self.relay.refund_call();
                self.relay.warn(HISTORY_LOST);
                continue;
            }
            let is_untouched = self.relay.received_bytes() == received_bytes;
            // Spread out, so that turns which failed together do not come back together.
            let pause = pauses.next().filter(|_| is_untouched && error.is_transient());
            let pause = pause.map(|pause| error.retry_after().unwrap_or(pause.mul_f32(rand::random_range(0.75..1.25))));
            let pause = pause.filter(|pause| *pause <= LONGEST_PAUSE);
            if pause.is_some() || (is_untouched && error.was_not_read()) {
                self.relay.refund_call();
            }
            let failure = || Failure {
                may_pass: error.is_transient(),
                ..Failure::quoting(self.model.provider.describe(&error), error.gist())
            };
            tokio::time::sleep(pause.ok_or_else(failure)?).await;
        }
    }

    fn end_call_span(&mut self, outcome: &Result<Reply, CallError>) {
        let span = std::mem::take(&mut self.call_span);
        match outcome {
            Ok(_) => spans::set_usage(&span, self.relay.call_tokens()),
            Err(CallError::Provider(error)) => span.fail("provider", || error.gist()),
            Err(CallError::Budget(failure)) => span.fail("limited", || failure.gist().into()),
        }
    }

    async fn call(&mut self) -> Result<Reply, CallError> {
        // Boxed, so that setting up takes no room while the stream is open.
        let (mut stream, cut_cap) = Box::pin(self.open()).await?;
        let hang_up_after = cut_cap.or(self.quirks.refuses_cap.then_some(USUAL_CAP.into()));
        let reply = self.relay.relay(&mut stream, hang_up_after).await;
        stream.teach(&mut self.quirks);
        drop(stream);
        Box::pin(self.remember_quirks()).await;
        reply.map_err(|error| CallError::of(error, cut_cap))
    }

    /// Reserves the call's tokens and makes it. Also returns its cap if the budget has cut that.
    async fn open(&mut self) -> Result<(models::ReplyStream, Option<i64>), CallError> {
        let Model { provider, name, effort, window, prices, .. } = self.model;
        let tools = if self.offers_tools { self.toolbox.offer() } else { &[] };
        let (request, answer_now, is_private) = (&self.request, self.answer_now, self.toolbox.is_for_member());
        let call = Call {
            model: name,
            request,
            tools,
            answer_now,
            effort: *effort,
            cap: USUAL_CAP,
            window: window.0,
            is_private,
        };
        let wanted = self.quirks.applied_to(&call);
        let input = wanted.size();
        let input_cost = prices.cost(Tokens { input: input.likely, ..Tokens::default() });
        let size = CallSize { input, cap: wanted.cap.into(), input_cost };
        let cap = self.budget.reserve(size).await.map_err(CallError::Budget)?;

        let cut_cap = Some(cap).filter(|cap| *cap < size.cap);
        let may_reason = *effort != Some(Effort::None) && self.model.connection.kind != ConnectionKind::Ollama;
        self.relay.begin_call(input.likely, may_reason.then_some(cap));
        let mut learned = self.quirks.clone();
        self.call_span = spans::call(&self.span, self.model, cap);
        let (call, mut headers) = (Call { cap: cap.try_into().unwrap_or(wanted.cap), ..call }, HeaderMap::new());
        self.call_span.pass_on(&mut headers);
        match provider.stream(&call, &headers, &mut learned).await {
            Ok(stream) => {
                learned.losses(*effort).into_iter().for_each(|loss| self.relay.warn(loss));
                self.quirks = learned;
                Ok((stream, cut_cap))
            }
            Err(error) => {
                // The other lessons are only guesses until a call goes through.
                self.quirks.window = learned.window;
                self.remember_quirks().await;
                if matches!(error, ProviderError::OutOfTokens(_)) {
                    self.relay.assume_output(cap);
                }
                Err(CallError::of(error, cut_cap))
            }
        }
    }

    async fn remember_quirks(&mut self) {
        let Model { app, connection, name, quirks: known, .. } = self.model;
        if self.quirks != *known
            && let Err(error) = quirks::store(app, connection, name, &self.quirks).await
        {
            tracing::warn!(%error, "what a provider refused was not stored, and will be learned again");
        }
    }

    async fn run_tools(&mut self, request: ToolRequest) {
        let mut results = Vec::new();
        for call in request.calls.iter().take(MOST_CALLS) {
            let _span = Toolbox::name_of(call).map(|name| spans::tool(&self.span, name));
            results.push(self.toolbox.run(call, self.relay.output).await);
        }
        results.resize(request.calls.len(), format!("Not run: a step has at most {MOST_CALLS} calls."));
        self.request.add_tool_results(request, results);
    }
}
