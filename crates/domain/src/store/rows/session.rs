//! A sign-in to the cabinet.

use sea_orm::entity::prelude::*;
use types::{TeamId, Timestamp, UserId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "sessions")]
pub struct Model {
    /// A hash of the cookie's value.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id_hash: Vec<u8>,
    pub team_id: TeamId,
    pub user_id: UserId,
    /// The session's values, as a JSON object.
    pub data: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
