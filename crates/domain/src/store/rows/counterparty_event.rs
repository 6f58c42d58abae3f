//! A line of a counterparty's history.

use sea_orm::entity::prelude::*;
use types::{CounterpartyId, Timestamp, directory::Standing, review::CardDiff};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "counterparty_events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub counterparty_id: CounterpartyId,
    pub at: Timestamp,
    pub summary: String,
    pub version: String,
    pub standing: Standing,
    pub diff: JsonText<CardDiff>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
