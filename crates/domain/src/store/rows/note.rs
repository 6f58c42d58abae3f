//! Something that an agent keeps in mind in its team's own turns.

use sea_orm::entity::prelude::*;
use types::{AgentId, NoteId, Timestamp};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "notes")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: NoteId,
    pub agent_id: AgentId,
    pub by_agent: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub text: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
