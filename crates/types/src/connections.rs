use serde::{Deserialize, Serialize};

use crate::{ConnectionId, Timestamp};

/// The protocol that a provider speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum ConnectionKind {
    /// OpenAI itself, or any address that is compatible with its chat completions.
    Openai,
    Anthropic,
    Gemini,
    Ollama,
}

impl ConnectionKind {
    pub const ALL: [Self; 4] = [Self::Openai, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub fn label(self) -> &'static str {
        match self {
            Self::Openai => "OpenAI or compatible",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
            Self::Ollama => "Ollama",
        }
    }

    pub fn default_base_url(self) -> &'static str {
        match self {
            Self::Openai => "https://api.openai.com/v1/",
            Self::Anthropic => "https://api.anthropic.com/v1/",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/",
            Self::Ollama => "http://localhost:11434/",
        }
    }
}

/// A team's way to a model provider. Its key never comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Connection {
    pub id: ConnectionId,
    pub name: String,
    pub kind: ConnectionKind,
    pub base_url: String,
    pub has_key: bool,
    /// US dollars per million input tokens.
    pub input_price: Option<f64>,
    /// US dollars per million output tokens.
    pub output_price: Option<f64>,
    /// The names of the agents that answer through it.
    pub used_by: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "name": "Anthropic",
    "kind": "anthropic",
    "api_key": "your-key"
}))))]
#[serde(deny_unknown_fields)]
pub struct NewConnection {
    pub name: String,
    pub kind: ConnectionKind,
    /// The provider's own address if left out or empty.
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    /// US dollars per million input tokens.
    pub input_price: Option<f64>,
    /// US dollars per million output tokens.
    pub output_price: Option<f64>,
}

/// What is left out stays as it is.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"input_price": 3.5, "output_price": 17.5}))))]
#[serde(default, deny_unknown_fields)]
pub struct ConnectionPatch {
    pub name: Option<String>,
    /// A new address needs `api_key` again, if the connection has one. Empty means the provider's own.
    pub base_url: Option<String>,
    /// Empty or null removes the key.
    #[serde(default, deserialize_with = "crate::patch::emptiable")]
    pub api_key: Option<String>,
    /// `null` removes the price.
    #[serde(deserialize_with = "crate::patch::clearable", skip_serializing_if = "Option::is_none")]
    pub input_price: Option<Option<f64>>,
    /// `null` removes the price.
    #[serde(deserialize_with = "crate::patch::clearable", skip_serializing_if = "Option::is_none")]
    pub output_price: Option<Option<f64>>,
}

/// What a provider answered when its connection was tested.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FoundModels {
    pub models: Vec<String>,
}
