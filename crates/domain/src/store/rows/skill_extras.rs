//! The front matter of an imported skill that Doorplate has no use for, kept for its export.

use sea_orm::entity::prelude::*;
use types::SkillId;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "skill_extras")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub skill_id: SkillId,
    /// YAML, as it came.
    pub fields: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
