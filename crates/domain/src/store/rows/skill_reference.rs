//! A text file that came in a skill's folder.

use sea_orm::entity::prelude::*;
use types::SkillId;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "skill_references")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub skill_id: SkillId,
    /// Relative to the folder. It is only a name: nothing is ever written to it.
    #[sea_orm(primary_key, auto_increment = false)]
    pub path: String,
    pub text: String,
    /// None for a file that was stored before titles were.
    pub title: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
