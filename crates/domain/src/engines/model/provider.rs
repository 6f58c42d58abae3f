//! One connection's provider, through the genai library.

use std::time::Duration;

use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatMessage, ChatOptions, ChatRequest, ChatStream, ReasoningEffort, ToolChoice, ToolResponse},
    resolver::{AuthData, Endpoint},
};
use reqwest::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use types::connections::ConnectionKind;
use url::Url;

use super::fault::Fault;
use crate::{App, Error, Result, engines::Failure, rows::connection};

const MOST_OUTPUT_TOKENS: u32 = 16_384;
const LISTING_PATIENCE: Duration = Duration::from_secs(15);
const LONGEST_CAUSE: usize = 700;

pub(crate) struct Provider {
    pub(super) kind: ConnectionKind,
    /// Shares the replica's pool of open connections.
    client: Client,
    endpoint: Endpoint,
    key: Option<SecretString>,
    patience: Duration,
}

/// What a call asks for beyond a plain answer. Not every server has all of it.
#[derive(Clone, Copy)]
pub(super) struct Asks {
    pub tools: bool,
    /// The tools stay declared, since earlier messages name them, and may not be called.
    pub answer_now: bool,
    usage: bool,
    reasoning: bool,
    token_cap: bool,
}

impl Asks {
    pub const EVERYTHING: Self = Self { tools: true, answer_now: false, usage: true, reasoning: true, token_cap: true };

    /// Stops asking for what a refusal complains of. False if it names nothing that is still asked for.
    pub fn leave_out(&mut self, status: StatusCode, complaint: &str) -> bool {
        // llama.cpp refuses tools with a 500, and OpenRouter with a 404.
        if !matches!(status.as_u16(), 400 | 404 | 422 | 500 | 501) {
            return false;
        }
        let complaint = complaint.to_lowercase();
        let extras: [(&mut bool, &[&str]); 4] = [
            (&mut self.usage, &["stream_options"]),
            (&mut self.token_cap, &["max_tokens", "max_completion_tokens", "maxoutputtokens", "context length"]),
            (&mut self.reasoning, &["thinking", "thought", "reasoning_content"]),
            (&mut self.tools, &["tool", "function"]),
        ];
        extras
            .into_iter()
            .any(|(asked, words)| words.iter().any(|word| complaint.contains(word)) && std::mem::take(asked))
    }
}

impl Provider {
    pub fn of(app: &App, row: &connection::Model) -> Result<Self> {
        let url = Url::parse(&row.base_url).map_err(Error::internal)?;
        let policy = if row.trusted { &app.outbound.trusting(&url) } else { &app.outbound };
        let refused = |cause| Error::conflict(format!("The model connection “{}” cannot be used: {cause}.", row.name));
        Ok(Self {
            kind: row.kind,
            client: Client::builder()
                .with_reqwest(policy.client_for(&url).map_err(refused)?)
                .build()
                .map_err(Error::internal)?,
            endpoint: Endpoint::from_owned(url.as_str()),
            key: row.sealed_key.as_ref().map(|sealed| app.vault.unseal_text(row.id.0, sealed)).transpose()?,
            patience: app.settings.model_timeout,
        })
    }

    pub async fn models(&self) -> Result<Vec<String>, Failure> {
        let listing = self.client.all_model_names(self.adapter(), (self.endpoint.clone(), self.auth()));
        match tokio::time::timeout(LISTING_PATIENCE.min(self.patience), listing).await {
            Ok(listed) => listed.map_err(|error| self.failure(&error.into())),
            Err(_) => Err(self.failure(&Fault::Stalled)),
        }
    }

    pub(super) async fn stream(&self, model: &str, mut request: ChatRequest, asks: Asks) -> Result<ChatStream, Fault> {
        let is_openai = self.kind == ConnectionKind::Openai;
        let options = ChatOptions {
            max_tokens: asks.token_cap.then_some(MOST_OUTPUT_TOKENS),
            tool_choice: (asks.tools && asks.answer_now).then_some(ToolChoice::None),
            capture_usage: Some(asks.usage),
            capture_reasoning_content: Some(asks.reasoning),
            // For OpenAI's protocol genai would allocate up to whatever index a provider names; see `reply`.
            capture_tool_calls: Some(!is_openai),
            // This sends nothing. Without it, genai reads `qwen-max` as the model `qwen` at its most thoughtful.
            reasoning_effort: is_openai.then_some(ReasoningEffort::Budget(0)),
            stream_header_timeout: Some(self.patience),
            stream_read_timeout: Some(self.patience),
            ..ChatOptions::default()
        };
        if !asks.reasoning {
            for message in &mut request.messages {
                message.content = message.content.iter().filter(|part| !part.is_reasoning_content()).cloned().collect();
            }
        }
        // genai drops a name up to its first `::`, and fine-tuned models have one inside.
        let model = ModelIden::new(self.adapter(), format!("::{model}"));
        let target = ServiceTarget { endpoint: self.endpoint.clone(), auth: self.auth(), model };
        Ok(self.client.exec_chat_stream(target, request, Some(&options)).await?.stream)
    }

    pub(super) fn tool_messages(&self, results: Vec<ToolResponse>) -> Vec<ChatMessage> {
        match self.kind {
            // Of several results in one message, genai sends Ollama only the last.
            ConnectionKind::Ollama => results.into_iter().map(Into::into).collect(),
            _ => vec![results.into()],
        }
    }

    /// One short line without the key.
    pub(super) fn failure(&self, fault: &Fault) -> Failure {
        let mut told = fault.to_string();
        if let Some(key) = &self.key {
            told = told.replace(key.expose_secret(), "[key]");
        }
        let told = told[..told.floor_char_boundary(LONGEST_CAUSE)].replace(char::is_control, " ");
        Failure(format!("The provider at {} {}.", self.endpoint.base_url(), told.trim_end_matches(['.', ':', ' '])))
    }

    fn adapter(&self) -> AdapterKind {
        match self.kind {
            ConnectionKind::Openai => AdapterKind::OpenAI,
            ConnectionKind::Anthropic => AdapterKind::Anthropic,
            ConnectionKind::Gemini => AdapterKind::Gemini,
            // The same protocol, with the key as a bearer token.
            ConnectionKind::Ollama if self.key.is_some() => AdapterKind::OllamaCloud,
            ConnectionKind::Ollama => AdapterKind::Ollama,
        }
    }

    /// Always a key of our own: given none, genai would send one from the server's environment.
    fn auth(&self) -> AuthData {
        AuthData::from_single(self.key.as_ref().map_or("none", ExposeSecret::expose_secret))
    }
}
