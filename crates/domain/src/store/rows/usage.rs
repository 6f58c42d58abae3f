//! A day's totals for one caller at one agent. The row with nil for both holds the whole team's.

use sea_orm::entity::prelude::*;
use types::{AgentId, TeamId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "usage")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub team_id: TeamId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub caller_id: Uuid,
    #[sea_orm(primary_key, auto_increment = false)]
    pub day: Timestamp,
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    pub tasks: i64,
    pub failures: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// The share of the tokens that no provider counted.
    pub estimated_tokens: i64,
    pub cost: i64,
    /// Turns that ended, and their time together.
    pub turns: i64,
    pub turn_millis: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
