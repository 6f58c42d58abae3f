use serde::{Deserialize, Serialize};

use crate::{PartnerId, Timestamp};

/// Who holds which version of a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Readership {
    /// The version that is served now.
    pub version: String,
    /// Readers seen in the last 30 days.
    pub readers: i64,
    /// Those of them who were last served another version.
    pub behind: i64,
    /// Most readers first.
    pub holders: Vec<VersionHolders>,
    /// Null until the card has changed.
    pub spread: Option<Spread>,
    /// Every day of the period, oldest first.
    pub days: Vec<FetchDay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct VersionHolders {
    pub version: String,
    pub readers: i64,
}

/// How the card's last change reached those who were reading it before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Spread {
    pub changed_at: Timestamp,
    pub readers: i64,
    /// The change has spread once this equals `readers`.
    pub reached: i64,
    /// From the change until the last of those reached got it; null while none has.
    pub took_millis: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FetchDay {
    pub day: Timestamp,
    pub fetches: i64,
    /// Fetches by readers who presented the version that was served.
    pub unchanged: i64,
    pub versions: Vec<FetchCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FetchCount {
    pub served: String,
    /// The version in `If-None-Match`; `none` without that header, and `unknown` for one that this card never had.
    pub presented: String,
    pub fetches: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CardReader {
    /// The partner's id, or a keyed hash of the reader's address and client software.
    pub id: String,
    pub partner: Option<PartnerId>,
    pub partner_name: Option<String>,
    /// The first word of its `User-Agent`.
    pub software: String,
    /// The version that it was last served.
    pub version: String,
    /// Whether that is no longer the card's version.
    pub behind: bool,
    /// What it last presented: a version, `none` or `unknown`.
    pub presented: String,
    pub fetches: i64,
    pub first_seen_at: Timestamp,
    pub last_seen_at: Timestamp,
}
