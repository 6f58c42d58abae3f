//! The engine that asks a language model, and runs the tools that it calls.

mod fault;
mod meter;
mod prompt;
mod provider;
mod reply;
mod think;
mod toolbox;

use std::time::Duration;

use async_trait::async_trait;
use genai::chat::{ChatMessage, ChatRequest, ToolResponse};
pub(crate) use provider::Provider;

use self::{
    fault::Fault,
    meter::{Meter, Prices},
    provider::Asks,
    reply::{Reply, Voice},
    toolbox::Toolbox,
};
use super::{Ending, Engine, Failure, Library, Output, Turn};
use crate::{
    App, Result,
    rows::{agent, connection},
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
    briefing: String,
}

impl Model {
    pub fn new(app: &App, agent: &agent::Model, connection: &connection::Model, library: &Library) -> Result<Self> {
        Ok(Self {
            provider: Provider::of(app, connection)?,
            name: agent.model.clone().unwrap_or_default(),
            prices: Prices {
                input: connection.input_price.unwrap_or_default(),
                output: connection.output_price.unwrap_or_default(),
            },
            briefing: prompt::briefing(agent, library),
        })
    }
}

#[async_trait]
impl Engine for Model {
    async fn answer(&self, turn: Turn, output: &dyn Output) -> Result<Ending, Failure> {
        let (request, tools) = prompt::opening(&self.briefing, turn).await?;
        let dialogue = Dialogue {
            model: self,
            request,
            toolbox: Toolbox::new(tools),
            asks: Asks::EVERYTHING,
            voice: Voice::new(output, Meter::new(self.prices)),
        };
        let too_long = |_| Failure(format!("The model was still at work after {} seconds.", LONGEST_TURN.as_secs()));
        tokio::time::timeout(LONGEST_TURN, dialogue.hold()).await.map_err(too_long)?
    }
}

/// The calls of one turn.
struct Dialogue<'a> {
    model: &'a Model,
    request: ChatRequest,
    toolbox: Toolbox,
    asks: Asks,
    voice: Voice<'a>,
}

impl Dialogue<'_> {
    async fn hold(mut self) -> Result<Ending, Failure> {
        for step in 1..=MOST_STEPS {
            self.asks.answer_now = step == MOST_STEPS;
            match self.step().await.map_err(|fault| self.model.provider.failure(&fault))? {
                Reply::Answer => return Ok(Ending::Completed),
                // Some servers swallow a tool call that they cannot parse, and send nothing in its place.
                Reply::Nothing if step == 1 && self.asks.tools => self.asks.tools = false,
                Reply::Nothing if self.voice.has_spoken() => return Ok(Ending::Completed),
                Reply::Nothing => return Err(Failure("The model ended its turn without an answer.".into())),
                Reply::Calls(_) if self.asks.answer_now => {}
                Reply::Calls(message) => Box::pin(self.serve(message)).await,
            }
        }
        Err(Failure(format!("The model was still calling tools after {MOST_STEPS} steps.")))
    }

    /// One call, tried again only while nothing of it has reached the caller.
    async fn step(&mut self) -> Result<Reply, Fault> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let written = self.voice.written();
            let fault = match self.call().await {
                Err(fault) if self.voice.written() == written => fault,
                outcome => return outcome,
            };
            let pause = match &fault {
                Fault::Status { status, message, .. } if self.asks.leave_out(*status, message) => Some(Duration::ZERO),
                _ if !fault.may_pass() => None,
                // Spread out, so that turns which failed together do not come back together.
                _ => pauses
                    .next()
                    .map(|pause| fault.retry_after().unwrap_or(pause.mul_f32(rand::random_range(0.75..1.25)))),
            };
            let pause = pause.filter(|pause| *pause <= LONGEST_PAUSE);
            if pause.is_some() || fault.is_free() {
                self.voice.withdraw_call();
            }
            tokio::time::sleep(pause.ok_or(fault)?).await;
        }
    }

    async fn call(&mut self) -> Result<Reply, Fault> {
        let Model { provider, name, .. } = self.model;
        let request = ChatRequest { tools: self.asks.tools.then(|| self.toolbox.offer()), ..self.request.clone() };
        self.voice.begin_call(&request);
        // Boxed, so that setting up takes no room while the stream is open.
        let stream = Box::pin(provider.stream(name, request, self.asks)).await?;
        self.voice.relay(stream, provider.kind).await
    }

    async fn serve(&mut self, message: ChatMessage) {
        let mut results = Vec::new();
        for call in message.content.tool_calls() {
            results.push(ToolResponse::from_tool_call(call, self.toolbox.run(call, self.voice.output).await));
        }
        self.request.messages.push(message);
        self.request.messages.extend(self.model.provider.tool_messages(results));
    }
}
