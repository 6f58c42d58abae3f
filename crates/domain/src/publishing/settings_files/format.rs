//! What the YAML files say. A field that is left out has its default, whatever the server had before.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use types::{
    Timestamp,
    agents::{AgentState, Effort, FileKind, UpstreamOptions},
    channels::WebsiteSettings,
    partners::{DEFAULT_CONCURRENT_TASKS, DEFAULT_MESSAGES_PER_MINUTE, DEFAULT_MONTHLY_TOKENS, DEFAULT_STORAGE_MIB},
};

pub(super) const FORMAT: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MarkerFile {
    pub format: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AgentFile {
    pub name: String,
    /// The file's earlier name. No export has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    pub description: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    pub state: AgentState,
    pub card_public: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_price: Option<f64>,
    pub engine: EngineFile,
    pub skills: BTreeSet<String>,
    pub channels: ChannelsFile,
}

impl Default for AgentFile {
    fn default() -> Self {
        Self {
            name: String::new(),
            renamed_from: None,
            description: String::new(),
            instructions: String::new(),
            state: AgentState::On,
            card_public: false,
            task_price: None,
            engine: EngineFile::Lookup,
            skills: BTreeSet::new(),
            channels: ChannelsFile::default(),
        }
    }
}

/// The kind is the key, and no field: serde would buffer such a map, and an error in it would lose its line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EngineFile {
    Lookup,
    Model(ModelFile),
    Upstream(UpstreamFile),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelFile {
    /// Its name.
    pub connection: String,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileKind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct UpstreamFile {
    /// Its name.
    pub counterparty: String,
    pub pass_metadata: bool,
    pub pass_failures: bool,
    pub longest_turn_seconds: u32,
    pub hidden_skills: BTreeSet<String>,
}

impl UpstreamFile {
    pub fn new(counterparty: String, options: UpstreamOptions) -> Self {
        let UpstreamOptions { pass_metadata, pass_failures, longest_turn_seconds, hidden_skills } = options;
        let hidden_skills = hidden_skills.into_iter().collect();
        Self { counterparty, pass_metadata, pass_failures, longest_turn_seconds, hidden_skills }
    }
}

impl Default for UpstreamFile {
    fn default() -> Self {
        Self::new(String::new(), UpstreamOptions::default())
    }
}

/// The agent is published on the channels that are there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ChannelsFile {
    #[serde(deserialize_with = "channel", skip_serializing_if = "Option::is_none")]
    pub a2a: Option<A2aFile>,
    #[serde(deserialize_with = "channel", skip_serializing_if = "Option::is_none")]
    pub mcp: Option<McpFile>,
    #[serde(deserialize_with = "channel", skip_serializing_if = "Option::is_none")]
    pub website: Option<WebsiteFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct A2aFile {
    pub visibility: bool,
    pub oauth: bool,
    pub push: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct McpFile {
    pub visibility: bool,
    pub oauth: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WebsiteFile {
    pub origins: Vec<String>,
    #[serde(deserialize_with = "color", skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    pub visibility: bool,
    pub messages_per_minute_per_address: i64,
    pub daily_messages_per_address: i64,
    pub daily_tasks: i64,
    pub daily_tokens: i64,
    pub concurrent_tasks: i64,
    pub storage_mib: i64,
}

impl WebsiteFile {
    pub fn new(visibility: bool, settings: WebsiteSettings) -> Self {
        Self {
            origins: settings.origins,
            color: settings.color,
            visibility,
            messages_per_minute_per_address: settings.messages_per_minute_per_address,
            daily_messages_per_address: settings.daily_messages_per_address,
            daily_tasks: settings.daily_tasks,
            daily_tokens: settings.daily_tokens,
            concurrent_tasks: settings.concurrent_tasks,
            storage_mib: settings.storage_mib,
        }
    }
}

impl Default for WebsiteFile {
    fn default() -> Self {
        Self::new(false, WebsiteSettings::default())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PartnerFile {
    pub name: String,
    /// The file's earlier name. No export has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub agents: BTreeSet<String>,
    pub paused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    pub messages_per_minute: i64,
    pub concurrent_tasks: i64,
    pub monthly_tokens: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monthly_tasks: Option<i64>,
    pub storage_mib: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_networks: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub push_origins: Vec<String>,
}

impl Default for PartnerFile {
    fn default() -> Self {
        Self {
            name: String::new(),
            renamed_from: None,
            reference: None,
            agents: BTreeSet::new(),
            paused: false,
            expires_at: None,
            messages_per_minute: DEFAULT_MESSAGES_PER_MINUTE,
            concurrent_tasks: DEFAULT_CONCURRENT_TASKS,
            monthly_tokens: DEFAULT_MONTHLY_TOKENS,
            monthly_tasks: None,
            storage_mib: DEFAULT_STORAGE_MIB,
            allowed_networks: Vec::new(),
            push_origins: Vec::new(),
        }
    }
}

/// A bare `a2a:` could mean on or off.
fn channel<'de, T: Deserialize<'de>, D: Deserializer<'de>>(yaml: D) -> Result<Option<T>, D::Error> {
    let advice = "this channel has no value; write `{}` to publish with its defaults, or remove the line";
    Option::deserialize(yaml)?.ok_or_else(|| D::Error::custom(advice)).map(Some)
}

/// Without quotes, YAML takes `#0b6e4f` for a comment.
fn color<'de, D: Deserializer<'de>>(yaml: D) -> Result<Option<String>, D::Error> {
    let advice = "the colour has no value; put it in quotes, as in \"#0b6e4f\", or remove the line";
    Option::deserialize(yaml)?.ok_or_else(|| D::Error::custom(advice)).map(Some)
}
