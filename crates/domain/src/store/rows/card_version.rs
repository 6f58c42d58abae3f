//! A card as one change left it. It is compared, and never served to a reader.

use sea_orm::entity::prelude::*;
use types::{AgentId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "card_versions")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub version: String,
    pub at: Timestamp,
    /// With `action` and `subject`, the audit entry of the change.
    pub actor: String,
    pub action: String,
    pub subject: String,
    /// The ids of the skills on the card, joined by spaces. Empty in a version that `card_skills` covers.
    pub skill_ids: String,
    /// JSON, without signatures. Empty where there is a patch.
    pub document: String,
    /// What makes this version's document of the next one's.
    pub patch: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
