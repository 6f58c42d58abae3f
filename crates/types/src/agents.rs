use serde::{Deserialize, Serialize};

use crate::{AgentId, ConnectionId, CounterpartyId, SkillId, Timestamp, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    On,
    Off,
    Archived,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum EngineKind {
    Lookup,
    Model,
    Upstream,
}

/// A way in which callers reach an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text"))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[cfg_attr(feature = "server", sea_orm(string_value = "a2a"))]
    A2a,
    #[cfg_attr(feature = "server", sea_orm(string_value = "mcp"))]
    Mcp,
    #[cfg_attr(feature = "server", sea_orm(string_value = "website"))]
    Website,
}

impl Channel {
    /// As in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::A2a => "a2a",
            Self::Mcp => "mcp",
            Self::Website => "website",
        }
    }

    /// As it reads after "published on".
    pub fn label(self) -> &'static str {
        match self {
            Self::A2a => "A2A",
            Self::Mcp => "MCP",
            Self::Website => "a website",
        }
    }
}

/// Whether callers get an answer from an agent on a channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum DoorState {
    Open,
    /// The agent is not published on the channel.
    Closed,
    /// The agent is published and cannot answer.
    Silent {
        reason: String,
    },
}

/// What answers for an agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Engine {
    /// Searches the agent's skills and quotes the best passage. It needs no model.
    #[default]
    Lookup,
    /// A model behind one of the team's connections.
    Model {
        connection: ConnectionId,
        /// It is sent as it is typed.
        model: String,
        /// How much the model reasons. Left out, the provider decides.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        effort: Option<Effort>,
        /// The kinds of files that the model takes. The card's input modes follow.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<FileKind>,
    },
    /// Another A2A agent, one of the team's counterparties.
    Upstream {
        counterparty: CounterpartyId,
        #[serde(flatten)]
        options: UpstreamOptions,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Effort {
    pub const ALL: [Self; 7] = [Self::None, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Xhigh, Self::Max];

    pub fn label(self) -> &'static str {
        ["None", "Minimal", "Low", "Medium", "High", "Extra high", "Maximum"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Text,
    Image,
    Pdf,
}

impl FileKind {
    pub const ALL: [Self; 3] = [Self::Text, Self::Image, Self::Pdf];

    pub fn label(self) -> &'static str {
        ["Text files", "Images", "PDFs"][self as usize]
    }

    pub fn media_types(self) -> &'static [&'static str] {
        match self {
            Self::Text => {
                &["text/plain", "application/json", "text/markdown", "text/csv", "text/html", "application/xml"]
            }
            Self::Image => &["image/png", "image/jpeg", "image/webp"],
            Self::Pdf => &["application/pdf"],
        }
    }
}

/// The options of [`Engine::Model`], as they are stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelOptions {
    pub effort: Option<Effort>,
    pub files: Vec<FileKind>,
}

/// How an agent fronts its counterparty. What is left out takes its default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct UpstreamOptions {
    /// Passes all of the counterparty's metadata to partners, not only that of the card's extensions.
    pub pass_metadata: bool,
    /// Passes the counterparty's own words about a failure to partners.
    pub pass_failures: bool,
    /// How long one turn may run before it is cancelled.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 604_800))]
    pub longest_turn_seconds: u32,
    /// The ids of the counterparty's skills that the card leaves out.
    #[cfg_attr(feature = "server", schema(max_items = 5_000))]
    pub hidden_skills: Vec<String>,
}

impl UpstreamOptions {
    /// Seven days.
    pub const MOST_TURN_SECONDS: u32 = 7 * 24 * 3_600;
}

impl Default for UpstreamOptions {
    fn default() -> Self {
        Self { pass_metadata: false, pass_failures: false, longest_turn_seconds: 3_600, hidden_skills: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Agent {
    pub id: AgentId,
    /// The name of its file among the exported settings. It survives a renaming.
    pub slug: String,
    pub name: String,
    pub description: String,
    /// For the model. Never on the card.
    pub instructions: String,
    pub state: AgentState,
    pub engine: Engine,
    /// The member in whose name the agent takes its turns.
    pub owner: UserId,
    pub owner_email: String,
    /// On A2A. `/agents/{id}/channels` has the state on the others.
    pub door: DoorState,
    /// Null unless the agent is published on A2A.
    pub binding: Option<Binding>,
    /// The channels on which it is published.
    pub channels: Vec<Channel>,
    pub card_public: bool,
    /// US dollars for each task of a partner that completes, on top of its tokens' cost.
    pub task_price: Option<f64>,
    pub skill_count: i64,
    /// True until search by meaning has caught up with the agent's skills. Their words are found at once.
    pub indexing: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "name": "Depot",
    "description": "Answers questions about deliveries."
}))))]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: String,
    /// Made from the name unless given. A slug that is in use is a 409, so a repeated call adds no second agent.
    #[cfg_attr(feature = "server", schema(max_length = 64, pattern = "^[a-z0-9]+(-[a-z0-9]+)*$"))]
    pub slug: Option<String>,
    /// What the agent is for. It goes on the card.
    #[cfg_attr(feature = "server", schema(max_length = 10_000))]
    pub description: String,
    /// For the model. Never on the card.
    #[cfg_attr(feature = "server", schema(max_length = 200_000))]
    pub instructions: Option<String>,
    /// US dollars for each task of a partner that completes, to the millionth; none unless given.
    #[cfg_attr(feature = "server", schema(minimum = 0, maximum = 10_000))]
    pub task_price: Option<f64>,
    /// `on` unless given.
    pub state: Option<AgentState>,
    /// `lookup` unless given.
    pub engine: Option<Engine>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "instructions": "Answer in two sentences.",
    "task_price": 0.25
}))))]
#[serde(deny_unknown_fields)]
pub struct AgentPatch {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: Option<String>,
    #[cfg_attr(feature = "server", schema(max_length = 10_000))]
    pub description: Option<String>,
    #[cfg_attr(feature = "server", schema(max_length = 200_000))]
    pub instructions: Option<String>,
    pub state: Option<AgentState>,
    pub engine: Option<Engine>,
    /// US dollars for each task of a partner that completes, to the millionth. Null removes the price.
    #[serde(default, deserialize_with = "crate::patch::clearable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<f64>, minimum = 0, maximum = 10_000))]
    pub task_price: Option<Option<f64>>,
    /// Hands the agent to another member. Only its owner or an admin may.
    pub owner: Option<UserId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AgentFilter {
    /// Keeps the agents in this state.
    pub state: Option<AgentState>,
    /// `false` leaves out the archived agents.
    pub archived: Option<bool>,
    /// Keeps the agents with, or without, an A2A binding.
    pub published: Option<bool>,
    /// Keeps the agents of this member.
    pub owner: Option<UserId>,
    /// Keeps the agents that use this skill.
    pub skill: Option<SkillId>,
}

/// An agent's publication on a channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Binding {
    /// The address at which it answers.
    pub url: String,
    /// Whether callers see the agent's reasoning and tool steps.
    pub visibility: bool,
    /// Whether partners may call with an OAuth token, as well as with their key. Never on a website.
    pub oauth: bool,
    /// Whether partners may ask for push notifications. Only on A2A.
    pub push: bool,
    pub published_at: Timestamp,
}

/// The rights of a binding. Only `visibility` can be opened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"visibility": true}))))]
#[serde(deny_unknown_fields)]
pub struct Rights {
    /// Lets callers see the agent's reasoning and tool steps.
    pub visibility: Option<bool>,
    /// Refused if true.
    pub hands: Option<bool>,
    /// Refused if true.
    pub memory: Option<bool>,
    /// Refused if true.
    pub schedule: Option<bool>,
}
