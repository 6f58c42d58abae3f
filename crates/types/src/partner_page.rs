//! What a partner is shown of itself. None of it is the team's own: no names that the team chose for it, and no costs.

use serde::Serialize;

use crate::{AgentId, ConsentId, TaskId, Timestamp, cards::CardPreview, tasks::TaskState};

#[derive(Clone, Debug, PartialEq)]
pub struct OwnKey {
    pub public_half: String,
    /// Tells the latest key from earlier ones.
    pub mark: String,
    pub expires_at: Option<Timestamp>,
    /// Until when the key from before the last rotation still works.
    pub old_key_until: Option<Timestamp>,
}

/// An agent that answers the partner.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnAgent {
    pub id: AgentId,
    pub name: String,
    pub description: String,
    /// Its address on each channel that is open.
    pub a2a_url: Option<String>,
    pub mcp_url: Option<String>,
}

/// An app that the partner has let call in its name.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnConsent {
    pub id: ConsentId,
    /// The app's own claim.
    pub app_name: String,
    /// The host or the program that was given the access.
    pub destination: String,
    /// What it may call.
    pub reach: String,
    pub created_at: Timestamp,
    /// When it last got a token.
    pub renewed_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnCard {
    pub preview: CardPreview,
    pub json: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnTask {
    pub id: TaskId,
    pub agent: AgentId,
    pub agent_name: String,
    pub thread: String,
    /// The beginning of what the partner said.
    pub asked: String,
    pub state: TaskState,
    pub updated_at: Timestamp,
}

/// The limits of a key, and its calendar month so far, in UTC.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OwnUsage {
    pub messages_per_minute: i64,
    pub concurrent_tasks: i64,
    pub monthly_tokens: i64,
    pub monthly_tasks: Option<i64>,
    pub storage_mib: i64,
    pub key_expires_at: Option<Timestamp>,
    pub since: Timestamp,
    pub resets_at: Timestamp,
    #[serde(flatten)]
    pub month: OwnTotals,
    pub stored_bytes: i64,
    /// The last 31 days, oldest first.
    pub days: Vec<OwnDay>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OwnDay {
    pub day: Timestamp,
    #[serde(flatten)]
    pub totals: OwnTotals,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OwnTotals {
    pub tasks: i64,
    pub failures: i64,
    pub tokens: i64,
}
