//! Everything between one caller and one agent.

use sea_orm::entity::prelude::*;
use types::{AgentId, ConversationId, TeamId, Timestamp, tasks::ConversationKind};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "conversations")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ConversationId,
    pub team_id: TeamId,
    pub agent_id: AgentId,
    pub kind: ConversationKind,
    /// A partner's id or an account's, by `kind`. For visitors, who count as one caller, it is the agent's.
    pub caller_id: Uuid,
    /// How many tasks it holds. Whoever deletes tasks lowers it.
    pub tasks: i64,
    pub created_at: Timestamp,
    pub last_active_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
