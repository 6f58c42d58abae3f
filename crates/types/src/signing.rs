use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// A key that signs this server's cards, or once did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SigningKey {
    /// The key's RFC 7638 thumbprint: its `kid` in signatures, and what a partner pins.
    pub fingerprint: String,
    pub state: SigningKeyState,
    pub created_at: Timestamp,
    /// When it stopped signing, or will; null for the current key.
    pub signs_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SigningKeyState {
    Current,
    /// Replaced, and still signing beside the current key.
    Overlapping,
    Retired,
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"overlap_seconds": 604_800}))))]
#[serde(deny_unknown_fields)]
pub struct SigningRotation {
    /// How long the old key signs beside the new one; a week unless given.
    #[cfg_attr(feature = "server", schema(maximum = 31_536_000))]
    pub overlap_seconds: Option<u32>,
}
