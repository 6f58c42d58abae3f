//! One connection's provider, through the genai library.

use std::time::Duration;

use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatMessage, ChatOptions, ChatRequest, ChatRole, ReasoningEffort, ToolChoice},
    resolver::{AuthData, Endpoint},
};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{
    error::ProviderError,
    features::RequestFeatures,
    protocol::Protocol,
    reply::ReplyStream,
    request::{Request, Tool},
};

const MOST_OUTPUT_TOKENS: u32 = 16_384;
const LISTING_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_CAUSE: usize = 700;

pub struct Provider {
    protocol: Protocol,
    client: Client,
    endpoint: Endpoint,
    key: Option<SecretString>,
    timeout: Duration,
}

impl Provider {
    /// `timeout` is how long the provider may send nothing. `http` decides which addresses can be reached.
    pub fn new(
        protocol: Protocol,
        base_url: &Url,
        key: Option<SecretString>,
        http: reqwest::Client,
        timeout: Duration,
    ) -> Result<Self, ProviderError> {
        let client = Client::builder().with_reqwest(http).build()?;
        Ok(Self { protocol, client, endpoint: Endpoint::from_owned(base_url.as_str()), key, timeout })
    }

    pub async fn models(&self) -> Result<Vec<String>, ProviderError> {
        let listing = self.client.all_model_names(self.adapter(), (self.endpoint.clone(), self.auth()));
        let listed = tokio::time::timeout(LISTING_TIMEOUT.min(self.timeout), listing).await;
        Ok(listed.map_err(|_| ProviderError::Stalled)??)
    }

    pub async fn stream(
        &self,
        model: &str,
        request: &Request,
        tools: &[Tool],
        features: RequestFeatures,
    ) -> Result<ReplyStream, ProviderError> {
        let is_openai = self.protocol == Protocol::Openai;
        let options = ChatOptions {
            max_tokens: features.token_cap.then_some(MOST_OUTPUT_TOKENS),
            tool_choice: (features.tools && features.answer_now).then_some(ToolChoice::None),
            capture_usage: Some(features.usage),
            capture_reasoning_content: Some(features.reasoning),
            // For OpenAI's protocol genai would allocate up to whatever index a provider names; see `tool_calls`.
            capture_tool_calls: Some(!is_openai),
            // This sends nothing. Without it, genai reads `qwen-max` as the model `qwen` with the highest reasoning effort.
            reasoning_effort: is_openai.then_some(ReasoningEffort::Budget(0)),
            stream_header_timeout: Some(self.timeout),
            stream_read_timeout: Some(self.timeout),
            ..ChatOptions::default()
        };
        let tools = (!tools.is_empty()).then(|| tools.iter().map(Tool::declaration).collect());
        let mut request = ChatRequest { tools, ..request.chat.clone() };
        if self.protocol == Protocol::Ollama {
            request.messages = request.messages.into_iter().flat_map(one_result_each).collect();
        }
        if !features.reasoning {
            for message in &mut request.messages {
                message.content = message.content.iter().filter(|part| !part.is_reasoning_content()).cloned().collect();
            }
        }
        // genai drops a name up to its first `::`, and fine-tuned models have one inside.
        let model = ModelIden::new(self.adapter(), format!("::{model}"));
        let target = ServiceTarget { endpoint: self.endpoint.clone(), auth: self.auth(), model };
        let response = self.client.exec_chat_stream(target, request, Some(&options)).await?;
        Ok(ReplyStream::new(response.stream, self.protocol))
    }

    /// One short line without the key.
    pub fn describe(&self, error: &ProviderError) -> String {
        let mut text = error.to_string();
        if let Some(key) = &self.key {
            text = text.replace(key.expose_secret(), "[key]");
        }
        let text = text[..text.floor_char_boundary(LONGEST_CAUSE)].replace(char::is_control, " ");
        format!("The provider at {} {}.", self.endpoint.base_url(), text.trim_end_matches(['.', ':', ' ']))
    }

    fn adapter(&self) -> AdapterKind {
        match self.protocol {
            Protocol::Openai => AdapterKind::OpenAI,
            Protocol::Anthropic => AdapterKind::Anthropic,
            Protocol::Gemini => AdapterKind::Gemini,
            // The same protocol, with the key as a bearer token.
            Protocol::Ollama if self.key.is_some() => AdapterKind::OllamaCloud,
            Protocol::Ollama => AdapterKind::Ollama,
        }
    }

    /// Always a key of our own: given none, genai would send one from the server's environment.
    fn auth(&self) -> AuthData {
        AuthData::from_single(self.key.as_ref().map_or("none", ExposeSecret::expose_secret))
    }
}

/// Of several tool results in one message, genai sends Ollama only the last.
fn one_result_each(message: ChatMessage) -> Vec<ChatMessage> {
    if message.role != ChatRole::Tool {
        return vec![message];
    }
    message.content.into_tool_responses().into_iter().map(Into::into).collect()
}
