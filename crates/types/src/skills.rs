use serde::{Deserialize, Serialize};

use crate::{AgentId, SkillId, Timestamp};

/// A skill without its body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SkillSummary {
    pub id: SkillId,
    /// The skill's id on a card. Given, or made from its first name, and never changed.
    pub slug: String,
    pub name: String,
    pub description: String,
    pub deprecated: bool,
    /// Raised by every edit.
    pub revision: i64,
    /// How many agents use the skill.
    pub agent_count: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Skill {
    #[serde(flatten)]
    pub summary: SkillSummary,
    /// Markdown that the agent answers from. Never on the card, but it can reach a partner through an answer.
    pub body: String,
    /// Where its documents are published. Answers link there.
    pub published_url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "name": "Delivery times",
    "description": "Says how long a parcel takes to arrive.",
    "body": "Parcels arrive within two working days."
}))))]
#[serde(deny_unknown_fields)]
pub struct NewSkill {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: String,
    /// Made from the name unless given. A slug that is in use is a 409, so a repeated call adds no second skill.
    #[cfg_attr(feature = "server", schema(max_length = 64, pattern = "^[a-z0-9]+(-[a-z0-9]+)*$"))]
    pub slug: Option<String>,
    /// What the skill does and does not do. It goes on the card.
    #[cfg_attr(feature = "server", schema(max_length = 10_000))]
    pub description: String,
    /// Markdown that the agent answers from.
    #[cfg_attr(feature = "server", schema(max_length = 8_000_000))]
    pub body: Option<String>,
    /// A deprecated skill still answers, and the card says that it will go.
    pub deprecated: Option<bool>,
    /// Where its documents are published. Answers link there, and Doorplate never fetches it.
    #[cfg_attr(feature = "server", schema(max_length = 2_000))]
    pub published_url: Option<String>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"body": "Parcels arrive within three working days."}))))]
#[serde(deny_unknown_fields)]
pub struct SkillPatch {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: Option<String>,
    #[cfg_attr(feature = "server", schema(max_length = 10_000))]
    pub description: Option<String>,
    #[cfg_attr(feature = "server", schema(max_length = 8_000_000))]
    pub body: Option<String>,
    pub deprecated: Option<bool>,
    /// Where its documents are published. Null or empty text removes it.
    #[serde(default, deserialize_with = "crate::patch::emptiable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(max_length = 2_000))]
    pub published_url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct SkillFilter {
    /// Keeps the skills that this agent uses.
    pub agent: Option<AgentId>,
    /// Leaves out the skills that this agent uses.
    pub not_agent: Option<AgentId>,
    /// Keeps the skills that are, or are not, deprecated.
    pub deprecated: Option<bool>,
}

/// A body that an edit or an import replaced, without its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct EarlierBodySummary {
    /// The last revision of the skill that had this body.
    pub revision: i64,
    pub replaced_at: Timestamp,
    pub characters: i64,
    /// Its first words.
    pub opening: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct EarlierBody {
    #[serde(flatten)]
    pub summary: EarlierBodySummary,
    pub body: String,
}
