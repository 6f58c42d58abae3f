//! The secret that an account shares with its authenticator app.

use sea_orm::entity::prelude::*;
use types::{Timestamp, UserId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "authenticators")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub user_id: UserId,
    pub sealed_secret: Vec<u8>,
    /// The time step of the last code that was accepted. Only a later one is.
    pub last_step: i64,
    /// None until the app has given its first code. No code is asked for before that.
    pub confirmed_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
