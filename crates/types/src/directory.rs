//! Counterparties: other people's agents, known by their cards.

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, CounterpartyId, Timestamp,
    review::{CardDiff, Finding},
};

/// Holds secrets, so it has no `Debug`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"url": "https://agent.example/.well-known/agent-card.json"}))))]
#[serde(deny_unknown_fields)]
pub struct NewCounterparty {
    /// A card's address, or one that has a card beneath it. Stored encrypted; only its origin is shown again.
    pub url: String,
    /// The credential for calls. Stored encrypted, and never shown again.
    pub key: Option<String>,
    /// In place of `key`.
    pub oauth: Option<NewUpstreamOAuth>,
    /// Where the signer's public keys are, if not on the card's own origin.
    pub jwks_url: Option<String>,
    /// Where to call, instead of the addresses on the card. Every member sees it.
    pub endpoint: Option<String>,
    /// Marks it as the team's own, so that a new major version needs no approval.
    pub own: Option<bool>,
}

/// OAuth client credentials, for which tokens are obtained and renewed. Holds a secret, so it has no `Debug`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewUpstreamOAuth {
    pub token_url: String,
    pub client_id: String,
    /// Stored encrypted, and never shown again.
    pub client_secret: String,
    /// Scopes, with spaces between them.
    pub scope: Option<String>,
    /// The API's identifier, for Auth0.
    pub audience: Option<String>,
}

/// A counterparty's client credentials, without the secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UpstreamOAuth {
    pub token_url: String,
    pub client_id: String,
    pub scope: Option<String>,
    pub audience: Option<String>,
}

/// An absent field stays as it is, and an empty `key`, `jwks_url` or `endpoint` removes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"key": "the-new-key"}))))]
#[serde(deny_unknown_fields)]
pub struct CounterpartyPatch {
    /// A stored key never goes to another origin, so an address there needs `key` or `oauth` as well.
    pub url: Option<String>,
    #[serde(default, deserialize_with = "crate::patch::emptiable")]
    pub key: Option<String>,
    /// Given whole. It replaces the key, as a key replaces it, and null removes it.
    #[serde(default, deserialize_with = "crate::patch::clearable")]
    pub oauth: Option<Option<NewUpstreamOAuth>>,
    #[serde(default, deserialize_with = "crate::patch::emptiable")]
    pub jwks_url: Option<String>,
    /// On a new origin, it needs `key` or `oauth` as well.
    #[serde(default, deserialize_with = "crate::patch::emptiable")]
    pub endpoint: Option<String>,
    pub own: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Calls go through.
    Trusted,
    /// Calls go on as approved, while a new key or a change of contract waits for approval.
    Pending,
    /// Calls have stopped until a member approves.
    Blocked,
    /// The card is gone, or has no address that can be called. No approval would help.
    Unavailable,
}

impl Standing {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Trusted | Self::Pending)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Counterparty {
    pub id: CounterpartyId,
    pub name: String,
    pub description: String,
    pub version: String,
    /// Scheme, host and port of the card's address.
    pub origin: String,
    /// Whether a key or OAuth client credentials are stored.
    pub has_key: bool,
    /// Whether a signing key is pinned. Otherwise only the origin is.
    pub signed: bool,
    pub skill_count: u32,
    pub standing: Standing,
    /// Why it is not simply trusted, a sentence each.
    pub reasons: Vec<String>,
    pub checked_at: Timestamp,
    /// Why the last check failed, if it did.
    pub check_error: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CounterpartyDetail {
    #[serde(flatten)]
    pub summary: Counterparty,
    /// The card as last read, trusted or not.
    pub card: serde_json::Value,
    /// The skills of the last card that could be trusted.
    pub skills: Vec<CounterpartySkill>,
    pub findings: Vec<Finding>,
    /// Where calls go, while they do.
    pub endpoint: Option<Endpoint>,
    /// The `endpoint` that a member gave in place of the card's.
    pub endpoint_override: Option<String>,
    /// Whether it is the team's own.
    pub own: bool,
    pub oauth: Option<UpstreamOAuth>,
    pub jwks_url: Option<String>,
    /// RFC 7638 fingerprints.
    pub pinned_keys: Vec<String>,
    pub approval: Option<Approval>,
    /// The agents that answer by way of it.
    pub agents: Vec<FrontingAgent>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CounterpartySkill {
    pub id: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Endpoint {
    pub url: String,
    /// `1.0` or `0.3`.
    pub revision: String,
    /// `JSON-RPC` or `HTTP+JSON`.
    pub transport: String,
    pub streaming: bool,
    /// Where calls go instead, in this order, if no connection can be made.
    pub alternatives: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FrontingAgent {
    pub id: AgentId,
    pub name: String,
}

/// What waits for a member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Approval {
    /// Names exactly this state, so that nobody approves a card that they have not seen.
    pub token: String,
    /// From the accepted card, origin and keys to those last read. Empty if only the `reasons` wait.
    pub diff: CardDiff,
    /// The fingerprints that approval would pin. None means that the card would be taken as unsigned.
    pub keys: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"token": "the-approval-token"}))))]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// The `token` of the approval that was shown.
    pub token: String,
}

/// A counterparty that is `pending` or `blocked`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct WaitingApproval {
    #[serde(flatten)]
    pub counterparty: Counterparty,
    /// The agents that answer by way of it.
    pub agents: Vec<FrontingAgent>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct WaitingFilter {
    /// Keeps the counterparty that this agent answers by way of.
    pub agent: Option<AgentId>,
}

/// A line of a counterparty's history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CounterpartyEvent {
    pub at: Timestamp,
    pub summary: String,
    /// The card's version and the standing after the event.
    pub version: String,
    pub standing: Standing,
    pub diff: CardDiff,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct IntentQuery {
    /// What is wanted, in plain words.
    pub intent: String,
    /// Keeps the counterparties that speak this revision: `1.0` or `0.3`.
    pub revision: Option<String>,
    /// A range such as `^2.4`. It applies to semantic versions only.
    pub version: Option<String>,
    /// Keeps the counterparties that stream.
    pub streaming: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Candidates {
    /// Best first, each counterparty with its best skill.
    pub ranked: Vec<RankedCandidate>,
    pub dropped: Vec<DroppedCandidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct RankedCandidate {
    pub counterparty: CounterpartyId,
    pub name: String,
    /// None if the card has no skills, and its own description matched.
    pub skill: Option<CounterpartySkill>,
    pub score: f32,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct DroppedCandidate {
    pub counterparty: CounterpartyId,
    pub name: String,
    pub reasons: Vec<String>,
}

/// A member's own message to a counterparty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"text": "How many crates are in stock?"}))))]
#[serde(default, deny_unknown_fields)]
pub struct TrialMessage {
    pub text: String,
    /// Sent as a JSON part.
    pub data: Option<serde_json::Value>,
    /// The id of the skill whose modes and schema the input is checked against; otherwise any skill will do.
    pub skill: Option<String>,
    /// From an earlier answer, to go on in its thread.
    pub context_id: Option<String>,
    /// From an earlier answer whose state is `input-required`, to reply to it.
    pub task_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TrialAnswer {
    /// `completed`, `input-required`, `failed` and so on.
    pub state: String,
    /// The answer's text.
    pub text: String,
    #[cfg_attr(feature = "server", schema(value_type = Vec<Value>))]
    pub data: Vec<raw_json::Json>,
    /// The files in the answer. They are not kept, so none has an `id`.
    pub files: Vec<crate::tasks::FileView>,
    /// Its closing message, its question, or why it failed.
    pub note: Option<String>,
    /// What it said while it worked, and the tools that it named.
    pub remarks: Vec<String>,
    pub context_id: Option<String>,
    pub task_id: Option<String>,
}
