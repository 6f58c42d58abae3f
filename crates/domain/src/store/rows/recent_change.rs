//! What one of the latest changes touched, so that every replica forgets only that. Ids are kept as
//! [`Mark`](crate::store::generations::Mark)s, which outlive a deleted team and say nothing of it.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "recent_changes")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub generation: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub team: i64,
    /// One row of the team's, or the team itself for all of them.
    #[sea_orm(primary_key, auto_increment = false)]
    pub subject: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
