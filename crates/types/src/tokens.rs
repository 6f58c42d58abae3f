use serde::{Deserialize, Serialize};

use crate::{Timestamp, TokenId, UserId};

/// A management token. It acts as one member of one team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: TokenId,
    pub name: String,
    /// The middle part of the token, to recognise it by.
    pub public_half: String,
    pub member: UserId,
    pub member_email: String,
    pub read_only: bool,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct IssuedToken {
    #[serde(flatten)]
    pub details: Token,
    /// Shown this once: only a hash of its secret is kept.
    pub token: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"name": "Nightly report", "read_only": true}))))]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: String,
    /// A read-only token can change nothing.
    #[serde(default)]
    pub read_only: bool,
}
