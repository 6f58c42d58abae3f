//! A key that signs cards, or once did.

use sea_orm::entity::prelude::*;
use types::Timestamp;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "signing_keys")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub kid: String,
    /// The private key, encrypted. Empty once the key is withdrawn.
    pub sealed: Vec<u8>,
    pub created_at: Timestamp,
    /// None for the current key.
    pub signs_until: Option<Timestamp>,
    pub withdrawn: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
