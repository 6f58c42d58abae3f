//! A partner, with its key and its limits.

use sea_orm::entity::prelude::*;
use types::{PartnerId, TeamId, Timestamp};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "partners")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: PartnerId,
    pub team_id: TeamId,
    /// Unique among the team's partners that are not revoked.
    pub slug: String,
    pub name: String,
    /// What the team calls the partner in its own systems. It is printable ASCII, so it fits in a header.
    pub reference: Option<String>,
    pub public_half: String,
    /// [`NO_KEY`] until an invited partner has fetched its key.
    pub secret_hash: Vec<u8>,
    /// The secret before the last rotation, good until `old_secret_until`.
    pub old_secret_hash: Option<Vec<u8>>,
    pub old_secret_until: Option<Timestamp>,
    pub messages_per_minute: i64,
    pub concurrent_tasks: i64,
    pub monthly_tokens: i64,
    pub monthly_tasks: Option<i64>,
    pub storage_mib: i64,
    /// In CIDR notation. Empty for anywhere.
    pub allowed_networks: JsonText<Vec<String>>,
    /// As [`url::Origin::ascii_serialization`] spells them.
    pub push_origins: JsonText<Vec<String>>,
    /// Those that the operator added, which may be on a private network.
    pub trusted_push_origins: JsonText<Vec<String>>,
    pub paused: bool,
    pub expires_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

/// The hash of no known secret.
pub const NO_KEY: [u8; 32] = [0; 32];

impl Model {
    pub fn has_key(&self) -> bool {
        self.secret_hash != NO_KEY
    }

    /// Why none of its keys is taken now, for the log.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self {
            _ if self.revoked_at.is_some() => Some("key revoked"),
            _ if self.paused => Some("partner paused"),
            _ if self.expires_at.is_some_and(|at| at <= Timestamp::now()) => Some("key expired"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
