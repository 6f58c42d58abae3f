//! A link that gives a partner its key. Using it deletes it.

use sea_orm::entity::prelude::*;
use types::{PartnerId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "partner_invitations")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub partner_id: PartnerId,
    pub public_half: String,
    pub secret_hash: Vec<u8>,
    /// How long the partner's present key goes on working once the invitation is used.
    pub overlap_seconds: i64,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
