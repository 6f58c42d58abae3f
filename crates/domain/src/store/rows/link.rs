//! A link to an agent's card, live or revoked.

use sea_orm::entity::prelude::*;
use types::{AgentId, LinkId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "links")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: LinkId,
    pub agent_id: AgentId,
    pub public_half: String,
    pub secret_hash: Vec<u8>,
    pub created_at: Timestamp,
    pub last_read_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
