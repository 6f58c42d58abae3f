//! Who holds which version of a card.
//!
//! A fetch is only counted in memory. Once a second the tallies become two tables: counts by day, version served and
//! version presented, and each reader as last seen. Memory and both tables stay bounded, whatever readers send.

mod counting;
mod report;
mod storing;

use std::time::Duration;

pub use counting::CardRequest;
pub(crate) use counting::Fetches;
pub use report::{list, readership};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Select};
pub(crate) use storing::{flush, forget_old};
use types::Timestamp;

use crate::{base::time::DAY, store::rows::card_reader};

/// A reader who stays away for this long no longer counts as holding the card.
const REMEMBERED: Duration = DAY.saturating_mul(30);

pub(crate) fn recent() -> Select<card_reader::Entity> {
    card_reader::Entity::find().filter(card_reader::Column::LastSeenAt.gt(Timestamp::now() - REMEMBERED))
}
