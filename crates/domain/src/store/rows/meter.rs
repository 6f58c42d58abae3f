//! What a partner has drawn on its limits, on all replicas together.

use sea_orm::entity::prelude::*;
use types::{PartnerId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "meters")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub partner_id: PartnerId,
    /// When its message allowance is full again, in nanoseconds since 1970.
    pub rate_debt_until: i64,
    /// The clock of the replica that last drew on it, which tells a debt from a clock that was ahead.
    pub drawn_at: i64,
    /// The start of the month that `month_tokens` and `month_tasks` count.
    pub month: Timestamp,
    pub month_tokens: i64,
    pub month_tasks: i64,
    /// The sum over the partner's tasks.
    pub stored_bytes: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
