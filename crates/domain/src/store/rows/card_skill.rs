//! A run of a card's versions that all have a skill.

use sea_orm::entity::prelude::*;
use types::{AgentId, SkillId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "card_skills")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub skill_id: SkillId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub first_number: i64,
    /// None while the latest version has the skill.
    pub last_number: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
