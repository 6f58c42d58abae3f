use std::net::IpAddr;

use types::{Timestamp, tasks::ConversationKind};

use crate::base::time::DAY;

/// What a caller may draw.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Limits {
    /// What a refusal calls the caller, at the start of a sentence.
    pub holder: &'static str,
    pub messages_per_minute: i64,
    pub concurrent_tasks: i64,
    /// Over which `tokens` and `tasks` are counted.
    pub period: LimitPeriod,
    pub tokens: i64,
    pub tasks: Option<i64>,
    pub storage_mib: i64,
    /// Set where many people share the limits above.
    pub address: Option<AddressLimits>,
}

/// One address's part of a caller's limits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct AddressLimits {
    pub network: IpAddr,
    pub messages_per_minute: i64,
    pub daily_messages: i64,
    pub daily_tokens: i64,
}

/// In UTC.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LimitPeriod {
    Day,
    Month,
}

impl Limits {
    /// A member spends the team's own money.
    pub(super) const OF_MEMBER: Self = Self {
        holder: "A member",
        messages_per_minute: i64::MAX,
        concurrent_tasks: i64::MAX,
        period: LimitPeriod::Month,
        tokens: i64::MAX,
        tasks: None,
        storage_mib: i64::MAX,
        address: None,
    };
}

impl LimitPeriod {
    /// None for a member's conversations, for which no meter is stored.
    pub fn of(kind: ConversationKind) -> Option<Self> {
        match kind {
            ConversationKind::Partner => Some(Self::Month),
            ConversationKind::Visitor => Some(Self::Day),
            ConversationKind::Owner | ConversationKind::Rehearsal => None,
        }
    }

    pub fn start(self, now: Timestamp) -> Timestamp {
        match self {
            Self::Day => now.day(),
            Self::Month => now.month(),
        }
    }

    pub fn end(self, now: Timestamp) -> Timestamp {
        match self {
            Self::Day => now.day() + DAY,
            Self::Month => now.next_month(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Month => "month",
        }
    }
}
