//! A card as one change left it. It is compared, and never served to a reader.

use sea_orm::entity::prelude::*;
use types::{AgentId, Timestamp};

use crate::store::json_text::JsonText;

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
    /// The ids of the skills on the card, joined by spaces.
    pub skill_ids: String,
    /// Without signatures.
    pub document: JsonText<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
