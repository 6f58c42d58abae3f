use serde::{Deserialize, Serialize};

use crate::{AgentId, PartnerId, Timestamp, usage::UsageReport};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Overview {
    /// Without the archived ones.
    pub agents: i64,
    pub doors_open: i64,
    /// Partners whose key works.
    pub partners: i64,
    pub usage: UsageReport,
    /// At most ten of each kind, the most pressing first.
    pub attention: Vec<Attention>,
    /// How many more there are.
    pub more_attention: i64,
    pub checklist: Checklist,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Attention {
    /// An agent that is on and published, and cannot answer.
    SilentDoor { agent: AgentId, name: String, reason: String },
    /// A partner that has used four fifths of its monthly tokens, or more.
    NearBudget { partner: PartnerId, name: String, used_tokens: i64, monthly_tokens: i64 },
    /// A partner that has used four fifths of its monthly tasks, or more.
    NearTaskCap { partner: PartnerId, name: String, used_tasks: i64, monthly_tasks: i64 },
    /// A partner whose tasks take four fifths of its storage, or more.
    NearStorageCap { partner: PartnerId, name: String, used_mib: i64, storage_mib: i64 },
    /// A key that expires within 14 days, or did in the last 14.
    KeyExpiring { partner: PartnerId, name: String, expires_at: Timestamp },
}

/// The steps to a team's first answered call, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Checklist {
    /// The agent that has come furthest, which the next step is about.
    pub agent: Option<AgentId>,
    pub agent_created: bool,
    pub skill_attached: bool,
    /// By a link, or as a public card.
    pub card_shared: bool,
    pub door_opened: bool,
    pub key_issued: bool,
    /// Once true it stays so, and the list has done its job.
    pub call_answered: bool,
}
