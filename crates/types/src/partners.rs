use serde::{Deserialize, Serialize};

use crate::{
    AgentId, PartnerId, Timestamp,
    patch::{clearable, emptiable},
};

pub const DEFAULT_MESSAGES_PER_MINUTE: i64 = 60;
pub const DEFAULT_CONCURRENT_TASKS: i64 = 10;
pub const DEFAULT_MONTHLY_TOKENS: i64 = 5_000_000;
pub const DEFAULT_STORAGE_MIB: i64 = 20_480;

/// Only an active partner's key opens a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PartnerStatus {
    Active,
    Paused,
    Expired,
    Revoked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Partner {
    pub id: PartnerId,
    /// The name of its file among the exported settings. It survives a renaming.
    pub slug: String,
    pub name: String,
    /// What the team calls the partner in its own systems. An upstream agent gets it in `Doorplate-Caller-Reference`.
    pub reference: Option<String>,
    /// The middle part of the key. It survives a rotation.
    pub public_half: String,
    /// Tells the latest key from the partner's earlier ones, for the cabinet.
    #[serde(skip)]
    pub key_mark: String,
    /// False until an invited partner has fetched its key, and for one that a settings file added.
    pub has_key: bool,
    /// Until when its invitation can be used; null if it has none that can.
    pub invitation_expires_at: Option<Timestamp>,
    pub status: PartnerStatus,
    /// The agents that the partner may call.
    pub agents: Vec<AgentId>,
    /// Their names, in the same order.
    pub agent_names: Vec<String>,
    pub messages_per_minute: i64,
    pub concurrent_tasks: i64,
    pub monthly_tokens: i64,
    /// The most new tasks in a calendar month, in UTC; null for no cap.
    pub monthly_tasks: Option<i64>,
    /// The most that its tasks and their files may take on disk.
    pub storage_mib: i64,
    /// The networks from which it may call. Empty for anywhere.
    pub allowed_networks: Vec<String>,
    /// The origins to which its push notifications may go.
    pub push_origins: Vec<String>,
    pub paused: bool,
    pub expires_at: Option<Timestamp>,
    /// Until when the key from before the last rotation still works; null once it does not.
    pub old_key_until: Option<Timestamp>,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct IssuedKey {
    #[serde(flatten)]
    pub partner: Partner,
    /// Shown this once: only a hash of its secret is kept.
    pub key: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CreatedPartner {
    #[serde(flatten)]
    pub partner: Partner,
    /// Shown this once: only a hash of its secret is kept. Null with `invite`.
    pub key: Option<String>,
    /// Shown this once. Null without `invite`.
    pub invitation_url: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct InvitedPartner {
    #[serde(flatten)]
    pub partner: Partner,
    /// Shown this once. Whoever opens it and presses its button gets the partner's key.
    pub invitation_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"expires_in_seconds": 86_400}))))]
#[serde(deny_unknown_fields)]
pub struct NewPartnerInvitation {
    /// Seven days unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 2_592_000))]
    pub expires_in_seconds: Option<i64>,
    /// How long the partner's present key goes on working once the invitation is used; not at all unless given.
    #[cfg_attr(feature = "server", schema(minimum = 0, maximum = 31_536_000))]
    pub overlap_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "name": "Freight company",
    "reference": "C-1042",
    "monthly_tasks": 10_000,
    "agents": ["01970000-0000-7000-8000-000000000000"]
}))))]
#[serde(deny_unknown_fields)]
pub struct NewPartner {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: String,
    /// Made from the name unless given. A slug that is in use is a 409, so a repeated call adds no second partner.
    #[cfg_attr(feature = "server", schema(max_length = 64, pattern = "^[a-z0-9]+(-[a-z0-9]+)*$"))]
    pub slug: Option<String>,
    /// Such as a customer number, in printable ASCII. An upstream agent gets it in `Doorplate-Caller-Reference`.
    #[cfg_attr(feature = "server", schema(max_length = 200, pattern = "^[ -~]*$"))]
    pub reference: Option<String>,
    /// The agents that the partner may call.
    #[cfg_attr(feature = "server", schema(max_items = 10_000))]
    pub agents: Vec<AgentId>,
    /// 60 unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub messages_per_minute: Option<i64>,
    /// 10 unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub concurrent_tasks: Option<i64>,
    /// 5,000,000 unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub monthly_tokens: Option<i64>,
    /// The most new tasks in a calendar month, in UTC; no cap unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub monthly_tasks: Option<i64>,
    /// The most that its tasks and their files may take on disk; 20,480 unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub storage_mib: Option<i64>,
    /// The addresses or networks from which it may call, such as `203.0.113.0/24`; anywhere unless given.
    #[serde(default)]
    #[cfg_attr(feature = "server", schema(max_items = 200))]
    pub allowed_networks: Vec<String>,
    /// The origins to which its push notifications may go, each as scheme, host and any port; none unless given.
    #[serde(default)]
    #[cfg_attr(feature = "server", schema(max_items = 20))]
    pub push_origins: Vec<String>,
    /// When the key stops working; never unless given.
    pub expires_at: Option<Timestamp>,
    /// Issues an invitation that lasts seven days, in place of the key. Only the partner then sees its key.
    #[serde(default)]
    pub invite: bool,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"messages_per_minute": 120}))))]
#[serde(deny_unknown_fields)]
pub struct PartnerPatch {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: Option<String>,
    /// Printable ASCII. Null or empty text removes it.
    #[serde(default, deserialize_with = "emptiable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(max_length = 200, pattern = "^[ -~]*$"))]
    pub reference: Option<String>,
    /// Replaces the agents that the partner may call.
    #[cfg_attr(feature = "server", schema(max_items = 10_000))]
    pub agents: Option<Vec<AgentId>>,
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub messages_per_minute: Option<i64>,
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub concurrent_tasks: Option<i64>,
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub monthly_tokens: Option<i64>,
    /// Null removes the cap.
    #[serde(default, deserialize_with = "clearable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<i64>, minimum = 1, maximum = 1_000_000_000_000i64))]
    pub monthly_tasks: Option<Option<i64>>,
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1_000_000_000_000i64))]
    pub storage_mib: Option<i64>,
    /// Replaces the addresses or networks from which it may call. An empty list allows any.
    #[cfg_attr(feature = "server", schema(max_items = 200))]
    pub allowed_networks: Option<Vec<String>>,
    /// Replaces the origins to which its push notifications may go.
    #[cfg_attr(feature = "server", schema(max_items = 20))]
    pub push_origins: Option<Vec<String>>,
    /// A paused partner is refused until it is resumed.
    pub paused: Option<bool>,
    /// Null removes the expiry.
    #[serde(default, deserialize_with = "clearable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<Timestamp>))]
    pub expires_at: Option<Option<Timestamp>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"overlap_seconds": 3600}))))]
#[serde(deny_unknown_fields)]
pub struct Rotation {
    /// How long the old key goes on working; not at all unless given.
    #[cfg_attr(feature = "server", schema(minimum = 0, maximum = 31_536_000))]
    pub overlap_seconds: Option<i64>,
    /// While `old_key_until` is set, two keys work, and one of them ends at once. This ends the later and keeps the
    /// earlier, for a partner that has not switched yet.
    #[serde(default)]
    pub keep_earlier: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PartnerFilter {
    /// Keeps the partners with this status. Without it, the revoked ones are left out.
    pub status: Option<PartnerStatus>,
    /// Keeps the partners that may call this agent.
    pub agent: Option<AgentId>,
}
