//! The engine that calls a language model, and runs the tools that it calls.

mod prompt;
mod relay;
mod tokens;
mod toolbox;

use std::time::Duration;

use async_trait::async_trait;
use models::{Provider, ProviderError, Request, RequestFeatures, ToolRequest};
use search::Library;

use self::{
    relay::{Reply, StreamRelay},
    tokens::{Prices, TokenCounter},
    toolbox::Toolbox,
};
use super::{Ending, Engine, Failure, Output, TurnInput};
use crate::{
    Result,
    catalog::{Catalog, connections},
    store::rows::{agent, connection},
};

/// The most calls to the model in one turn, not counting retries.
const MOST_STEPS: usize = 8;
const LONGEST_TURN: Duration = Duration::from_secs(600);
/// The pause before each further try of a step, unless the provider names its own.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(1_000)];
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub(super) struct Model {
    provider: Provider,
    name: String,
    prices: Prices,
    /// The part of the system prompt that is the same in every turn.
    system_prompt: String,
}

impl Model {
    pub fn new(app: &Catalog, agent: &agent::Model, connection: &connection::Model, library: &Library) -> Result<Self> {
        Ok(Self {
            provider: connections::provider(app, connection)?,
            name: agent.model.clone().unwrap_or_default(),
            prices: Prices {
                input: connection.input_price.unwrap_or_default(),
                output: connection.output_price.unwrap_or_default(),
            },
            system_prompt: prompt::system_prompt(agent, library),
        })
    }
}

#[async_trait]
impl Engine for Model {
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        let (request, tools) = prompt::opening(&self.system_prompt, turn).await?;
        let model_turn = ModelTurn {
            model: self,
            request,
            toolbox: Toolbox::new(tools),
            features: RequestFeatures::ALL,
            relay: StreamRelay::new(output, TokenCounter::new(self.prices)),
        };
        let too_long =
            |_| Failure::passing(format!("The model was still at work after {} seconds.", LONGEST_TURN.as_secs()));
        tokio::time::timeout(LONGEST_TURN, model_turn.run()).await.map_err(too_long)?
    }
}

/// The calls of one turn.
struct ModelTurn<'a> {
    model: &'a Model,
    request: Request,
    toolbox: Toolbox,
    features: RequestFeatures,
    relay: StreamRelay<'a>,
}

impl ModelTurn<'_> {
    async fn run(mut self) -> Result<Ending, Failure> {
        for step in 1..=MOST_STEPS {
            self.features.answer_now = step == MOST_STEPS;
            match self.step().await.map_err(|error| self.failure(&error))? {
                Reply::Answer => return Ok(Ending::COMPLETED),
                // Some servers drop a tool call that they cannot parse, and send nothing in its place.
                Reply::Nothing if step == 1 && self.features.tools => self.features.tools = false,
                Reply::Nothing if self.relay.has_answered() => return Ok(Ending::COMPLETED),
                Reply::Nothing => return Err(Failure::passing("The model ended its turn without an answer.")),
                Reply::ToolCalls(_) if self.features.answer_now => {}
                Reply::ToolCalls(request) => Box::pin(self.run_tools(request)).await,
            }
        }
        Err(Failure::lasting(format!("The model was still calling tools after {MOST_STEPS} steps.")))
    }

    fn failure(&self, error: &ProviderError) -> Failure {
        Failure { may_pass: error.is_transient(), ..Failure::lasting(self.model.provider.describe(error)) }
    }

    /// One call, tried again only while nothing of it has reached the caller.
    async fn step(&mut self) -> Result<Reply, ProviderError> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let received_bytes = self.relay.received_bytes();
            let error = match self.call().await {
                Err(error) if self.relay.received_bytes() == received_bytes => error,
                outcome => return outcome,
            };
            let pause = match &error {
                ProviderError::Status { status, message, .. } if self.features.leave_out(*status, message) => {
                    Some(Duration::ZERO)
                }
                _ if !error.is_transient() => None,
                // Spread out, so that turns which failed together do not come back together.
                _ => pauses
                    .next()
                    .map(|pause| error.retry_after().unwrap_or(pause.mul_f32(rand::random_range(0.75..1.25)))),
            };
            let pause = pause.filter(|pause| *pause <= LONGEST_PAUSE);
            if pause.is_some() || error.was_not_read() {
                self.relay.refund_call();
            }
            tokio::time::sleep(pause.ok_or(error)?).await;
        }
    }

    async fn call(&mut self) -> Result<Reply, ProviderError> {
        // Boxed, so that setting up takes no room while the stream is open.
        let stream = Box::pin(async {
            let Model { provider, name, .. } = self.model;
            let tools = if self.features.tools { self.toolbox.offer() } else { Vec::new() };
            self.relay.begin_call(self.request.size(&tools));
            provider.stream(name, &self.request, &tools, self.features).await
        });
        let stream = stream.await?;
        self.relay.relay(stream).await
    }

    async fn run_tools(&mut self, request: ToolRequest) {
        let mut results = Vec::new();
        for call in request.calls() {
            results.push(self.toolbox.run(call, self.relay.output).await);
        }
        self.request.add_tool_results(request, results);
    }
}
