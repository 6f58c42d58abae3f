//! What a partner, or all visitors of one agent, have drawn on their limits, on all replicas together.

use sea_orm::entity::prelude::*;
use types::Timestamp;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "meters")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false, column_name = "partner_id")]
    pub caller_id: Uuid,
    /// When its message allowance is full again, in nanoseconds since 1970.
    pub rate_debt_until: i64,
    /// The clock of the replica that last drew on it, which tells a debt from a clock that was ahead.
    pub drawn_at: i64,
    /// The start of the month that `month_tokens` and `month_tasks` count. For visitors it is a day.
    pub month: Timestamp,
    pub month_tokens: i64,
    pub month_tasks: i64,
    /// The sum over the caller's tasks.
    pub stored_bytes: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
