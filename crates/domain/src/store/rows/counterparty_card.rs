//! A counterparty's documents. They are large, so lists and calls do without them.

use a2a_client::trust::{FetchedCard, Pin};
use sea_orm::entity::prelude::*;
use types::{CounterpartyId, directory::CounterpartySkill};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "counterparty_cards")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub counterparty_id: CounterpartyId,
    /// Those of the last card that was known to be the counterparty's own.
    pub skills: JsonText<Vec<CounterpartySkill>>,
    pub pin: JsonText<Pin>,
    /// The card as last read, trusted or not.
    #[sea_orm(column_name = "sighting")]
    pub fetched: JsonText<FetchedCard>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
