use serde::{Deserialize, Serialize};

pub use crate::agents::Channel;
use crate::{
    Timestamp,
    agents::{Binding, DoorState},
};

/// An agent on each channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Channels {
    pub a2a: PartnerChannel,
    pub mcp: PartnerChannel,
    pub website: WebsiteChannel,
}

/// A channel that takes a partner's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct PartnerChannel {
    pub door: DoorState,
    /// Null unless the agent is published here.
    pub binding: Option<Binding>,
}

/// The switches of a binding, all off in a new one. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"oauth": true}))))]
#[serde(deny_unknown_fields)]
pub struct BindingOptions {
    /// Lets partners call with an OAuth token, as well as with their key.
    pub oauth: Option<bool>,
    /// Lets partners ask for push notifications, at their `push_origins`. Only on A2A.
    pub push: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct WebsiteChannel {
    pub door: DoorState,
    /// Null unless the agent is published here.
    pub binding: Option<WebsiteBinding>,
    pub usage: VisitorUsage,
}

/// An agent's publication on a website.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct WebsiteBinding {
    /// The line of HTML to put on the site's pages.
    pub snippet: String,
    #[serde(flatten)]
    pub binding: Binding,
    #[serde(flatten)]
    pub settings: WebsiteSettings,
}

/// What an agent's visitors have drawn on their limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct VisitorUsage {
    pub tasks_today: i64,
    pub tokens_today: i64,
    /// The next midnight in UTC.
    pub resets_at: Timestamp,
    pub stored_bytes: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct WebsiteSettings {
    /// The sites that may show the chat.
    pub origins: Vec<String>,
    /// As `#rrggbb`. Null takes the colour of the page.
    pub color: Option<String>,
    pub messages_per_minute_per_address: i64,
    pub daily_messages_per_address: i64,
    /// This limit and those below it are for all visitors together.
    pub daily_tasks: i64,
    pub daily_tokens: i64,
    pub concurrent_tasks: i64,
    pub storage_mib: i64,
}

impl Default for WebsiteSettings {
    fn default() -> Self {
        Self {
            origins: Vec::new(),
            color: None,
            messages_per_minute_per_address: 10,
            daily_messages_per_address: 50,
            daily_tasks: 500,
            daily_tokens: 1_000_000,
            concurrent_tasks: 20,
            storage_mib: 1_024,
        }
    }
}

/// What is left out stays as it is, or takes its default in a new binding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"origins": ["https://www.example.com"]}))))]
#[serde(deny_unknown_fields)]
pub struct WebsitePatch {
    /// The sites that may show the chat, each as scheme, host and any port. A new binding needs them.
    #[cfg_attr(feature = "server", schema(min_items = 1, max_items = 20))]
    pub origins: Option<Vec<String>>,
    /// As `#rrggbb`. Null, the default, takes the colour of the page.
    #[serde(default, deserialize_with = "crate::patch::clearable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub color: Option<Option<String>>,
    /// 10 by default.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 600))]
    pub messages_per_minute_per_address: Option<i64>,
    /// 50 by default. Days are in UTC.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000))]
    pub daily_messages_per_address: Option<i64>,
    /// Of all visitors together; 500 by default.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000))]
    pub daily_tasks: Option<i64>,
    /// Of all visitors together; 1,000,000 by default.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000))]
    pub daily_tokens: Option<i64>,
    /// Of all visitors together; 20 by default.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 200))]
    pub concurrent_tasks: Option<i64>,
    /// What all visitors' tasks may take up; 1,024 by default.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000))]
    pub storage_mib: Option<i64>,
}
