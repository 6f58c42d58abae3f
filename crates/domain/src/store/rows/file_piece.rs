//! Some of a file's bytes.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "task_file_pieces")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub upload: Uuid,
    /// From zero.
    #[sea_orm(primary_key, auto_increment = false)]
    pub place: i64,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
