//! A day's fetches of one version of a card, by readers who presented one version.

use sea_orm::entity::prelude::*;
use types::{AgentId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "card_fetches")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub day: Timestamp,
    #[sea_orm(primary_key, auto_increment = false)]
    pub served: String,
    /// A version of this card, `none` or `unknown`.
    #[sea_orm(primary_key, auto_increment = false)]
    pub presented: String,
    pub fetches: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
