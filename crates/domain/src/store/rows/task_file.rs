//! The bytes of a file in a task. The part that carried it keeps its name and media type.

use sea_orm::entity::prelude::*;
use types::{FileId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "task_files")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub task_id: TaskId,
    /// A digest of the bytes, so a file that an agent repeats is stored once.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: FileId,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
