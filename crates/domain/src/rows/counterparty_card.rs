//! A counterparty's documents, as JSON. They are large, so lists and calls do without them.

use sea_orm::entity::prelude::*;
use types::CounterpartyId;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "counterparty_cards")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub counterparty_id: CounterpartyId,
    /// Those of the last card that was known to be the counterparty's own.
    pub skills: String,
    pub pin: String,
    /// The card as last read, trusted or not.
    pub sighting: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
