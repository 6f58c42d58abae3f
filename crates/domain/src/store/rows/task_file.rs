//! A file in a task. The part that carried it keeps its name and media type.

use sea_orm::entity::prelude::*;
use types::{FileId, TaskId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "task_files")]
pub struct Model {
    /// What its pieces are stored under.
    #[sea_orm(primary_key, auto_increment = false)]
    pub upload: Uuid,
    /// None until all of its pieces are stored and the task's write has won, and again once it is being deleted.
    pub task_id: Option<TaskId>,
    /// A digest of the bytes, so a file that an agent repeats is stored once.
    pub id: FileId,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
