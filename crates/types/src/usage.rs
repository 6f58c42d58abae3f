use serde::{Deserialize, Serialize};

use crate::{AgentId, PartnerId, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UsageTotals {
    pub tasks: i64,
    pub failures: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// The share of the tokens that no provider counted.
    pub estimated_tokens: i64,
    /// Millionths of a US dollar: the tokens' cost, and the price of partners' completed tasks.
    pub cost: i64,
    /// How long a turn took on average; null if none ended.
    pub mean_latency_millis: Option<i64>,
}

impl UsageTotals {
    pub fn tokens(&self) -> i64 {
        self.input_tokens + self.output_tokens
    }
}

/// Without either, the whole team's use, its members' chats included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct UsageFilter {
    pub partner: Option<PartnerId>,
    pub agent: Option<AgentId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UsageReport {
    pub totals: UsageTotals,
    /// Every day of the period, oldest first.
    pub days: Vec<UsageDay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UsageDay {
    pub day: Timestamp,
    #[serde(flatten)]
    pub totals: UsageTotals,
}

/// One partner's or one agent's part of a period's use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UsageShare {
    /// The partner's id or the agent's.
    pub id: uuid::Uuid,
    pub name: String,
    /// In a list of partners: the share is that of an agent's website visitors, and `id` is the agent's.
    pub visitors: bool,
    /// Only an agent can be.
    pub deleted: bool,
    #[serde(flatten)]
    pub totals: UsageTotals,
}

/// A page of shares. With `others` and `members`, it adds up to the period's totals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UsageShares {
    pub items: Vec<UsageShare>,
    /// Pass it as `cursor` for the next page; null on the last.
    pub next_cursor: Option<String>,
    /// All the shares that are not on this page.
    pub others: UsageTotals,
    /// Members' own chats, in a list of partners. In a list of agents they are part of each share.
    pub members: UsageTotals,
}

/// A figure sorts with the highest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ShareOrder {
    #[default]
    Newest,
    Name,
    Calls,
    Failures,
    Tokens,
    Spend,
    Latency,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ShareSort {
    /// `newest` unless given.
    #[cfg_attr(feature = "server", param(inline))]
    pub sort: Option<ShareOrder>,
}

/// A partner's calendar month so far, in UTC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct PartnerUsage {
    pub since: Timestamp,
    pub resets_at: Timestamp,
    /// The partner's limit, which input and output tokens share.
    pub monthly_tokens: i64,
    /// The partner's cap on `tasks`; null if it has none.
    pub monthly_tasks: Option<i64>,
    pub storage_mib: i64,
    /// What all of its tasks and their files take now, whatever their month.
    pub stored_bytes: i64,
    #[serde(flatten)]
    pub totals: UsageTotals,
}
