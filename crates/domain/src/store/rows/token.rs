//! A management token.

use sea_orm::entity::prelude::*;
use types::{TeamId, Timestamp, TokenId, UserId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tokens")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TokenId,
    pub team_id: TeamId,
    pub user_id: UserId,
    pub name: String,
    pub public_half: String,
    pub secret_hash: Vec<u8>,
    pub read_only: bool,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
