//! Where a partner wants to hear of one task. It is deleted with the task.

use sea_orm::entity::prelude::*;
use types::{TaskId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "push_configs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub task_id: TaskId,
    /// Its id in the protocol, which the partner may choose.
    pub name: String,
    /// That of the call which set it, and so of its notifications.
    pub revision: String,
    pub origin: String,
    /// The address, the token and the credentials, sealed for the partner's id.
    pub sealed: Vec<u8>,
    /// How many notifications it has had.
    pub queued: i64,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
