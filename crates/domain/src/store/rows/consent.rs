//! A partner's leave for an OAuth client to call in its name.

use sea_orm::entity::prelude::*;
use types::{AgentId, ConsentId, PartnerId, Timestamp, channels::Channel};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "consents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ConsentId,
    pub partner_id: PartnerId,
    /// Of the key that consented. The consent holds only while that key does.
    pub key_hash: Vec<u8>,
    /// Of the client's id, which can be long.
    pub client_hash: Vec<u8>,
    pub client_name: String,
    pub redirect_uri: String,
    pub code_challenge: Option<String>,
    /// With `channel`, the one address that it is for. None for all of the partner's.
    pub agent_id: Option<AgentId>,
    pub channel: Option<Channel>,
    /// That of the one code or refresh token that is good. The code's is 0.
    pub serial: i64,
    /// The bucket that limits its renewals, in nanoseconds.
    pub rate_full_at: i64,
    pub created_at: Timestamp,
    pub renewed_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
