//! Someone who reads a card, as last seen.

use sea_orm::entity::prelude::*;
use types::{AgentId, PartnerId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "card_readers")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    /// A partner's id, or a keyed hash of address and client software.
    #[sea_orm(primary_key, auto_increment = false)]
    pub reader: String,
    pub partner_id: Option<PartnerId>,
    pub software: String,
    /// The version last served, and when the reader first got it.
    pub version: String,
    pub version_since: Timestamp,
    pub presented: String,
    pub fetches: i64,
    pub first_seen_at: Timestamp,
    pub last_seen_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
