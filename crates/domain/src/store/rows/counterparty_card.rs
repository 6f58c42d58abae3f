//! A counterparty's documents. They are large, so lists and calls do without them.

use a2a_client::{
    card::Card,
    trust::{FetchedCard, Pin, as_written},
};
use sea_orm::entity::prelude::*;
use serde::{Deserialize, Serialize};
use types::CounterpartyId;

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "counterparty_cards")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub counterparty_id: CounterpartyId,
    /// None until a card has been known to be the counterparty's own.
    pub followed: Option<JsonText<Followed>>,
    pub pin: JsonText<Pin>,
    /// The card as last read, trusted or not.
    #[sea_orm(column_name = "sighting")]
    pub fetched: JsonText<FetchedCard>,
}

/// The last card that was known to be the counterparty's own. Fronting agents take their cards from it.
#[derive(Serialize, Deserialize)]
pub struct Followed {
    #[serde(with = "as_written")]
    pub card: Card,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
