//! The engine that calls a language model, and runs the tools that it calls.

mod files;
mod history;
mod prompt;
mod relay;
mod spans;
mod tokens;
mod toolbox;
mod turn;
mod window;

use std::time::Duration;

use a2a::Part;
use async_trait::async_trait;
use models::{Effort, Provider, Quirks, RequestSize};
use search::Library;
use types::agents::{self, FileKind};

use self::{tokens::Prices, turn::ModelTurn, window::Window};
use super::{Ending, Engine, Failure, Output, TurnInput};
use crate::{
    Result,
    catalog::{
        Catalog,
        connections::{self, quirks},
    },
    store::rows::{agent, connection},
};

const LONGEST_TURN: Duration = Duration::from_secs(600);

pub(super) struct Model {
    app: Catalog,
    connection: connection::Model,
    provider: Provider,
    name: String,
    /// As they were stored in this generation.
    quirks: Quirks,
    effort: Option<Effort>,
    files: Vec<FileKind>,
    window: Window,
    prices: Prices,
    /// The part of the system prompt that is the same in every turn.
    system_prompt: String,
    /// That of `system_prompt` and of a partner's tools.
    fixed_size: RequestSize,
}

impl Model {
    pub async fn new(
        app: &Catalog,
        agent: &agent::Model,
        connection: &connection::Model,
        library: &Library,
    ) -> Result<Self> {
        let (name, options) = (agent.model.clone().unwrap_or_default(), agent.model_options()?);
        let quirks = quirks::of(&app.db.read, connection.id, &name).await?;
        let system_prompt = prompt::system_prompt(agent, library);
        let tools_size = toolbox::offer(false).iter().map(models::Tool::size).sum();
        Ok(Self {
            app: app.clone(),
            provider: connections::provider(app, connection)?,
            effort: options.effort.map(effort),
            files: options.files,
            window: Window(connection.window().or(quirks.window)),
            prices: Prices::of(connection),
            fixed_size: RequestSize::of_text(&system_prompt) + tools_size,
            connection: connection.clone(),
            name,
            quirks,
            system_prompt,
        })
    }
}

fn effort(chosen: agents::Effort) -> Effort {
    match chosen {
        agents::Effort::None => Effort::None,
        agents::Effort::Minimal => Effort::Minimal,
        agents::Effort::Low => Effort::Low,
        agents::Effort::Medium => Effort::Medium,
        agents::Effort::High => Effort::High,
        agents::Effort::Xhigh => Effort::Xhigh,
        agents::Effort::Max => Effort::Max,
    }
}

#[async_trait]
impl Engine for Model {
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        let model_turn = ModelTurn::begin(self, turn, output).await?;
        let too_long =
            |_| Failure::passing(format!("The model was still at work after {} seconds.", LONGEST_TURN.as_secs()));
        tokio::time::timeout(LONGEST_TURN, model_turn.run()).await.map_err(too_long)?
    }

    fn uses_tokens(&self) -> bool {
        true
    }

    fn history_bytes(&self) -> usize {
        self.window.history_bytes(self.fixed_size.likely)
    }

    fn file_refusal(&self, file: &Part) -> Option<&'static str> {
        files::refusal(&self.files, file)
    }
}
