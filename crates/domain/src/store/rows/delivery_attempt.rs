//! One attempt at a delivery. It is written with the lease, and filled in when it has ended.

use sea_orm::entity::prelude::*;
use types::{DeliveryId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "delivery_attempts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub delivery_id: DeliveryId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub began_at: Timestamp,
    pub millis: Option<i64>,
    pub status: Option<i32>,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
