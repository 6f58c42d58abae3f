//! An agent, with its engine.

use sea_orm::entity::prelude::*;
use types::{
    AgentId, ConnectionId, CounterpartyId, TeamId, Timestamp, UserId,
    agents::{AgentState, EngineKind, ModelOptions, UpstreamOptions},
};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: AgentId,
    pub team_id: TeamId,
    pub owner_id: UserId,
    /// Unique among the team's agents that are not deleted.
    pub slug: String,
    pub name: String,
    pub description: String,
    pub instructions: String,
    pub state: AgentState,
    pub engine: EngineKind,
    pub connection_id: Option<ConnectionId>,
    pub model: Option<String>,
    /// None stands for the defaults.
    pub model_options: Option<JsonText<ModelOptions>>,
    pub counterparty_id: Option<CounterpartyId>,
    /// None stands for the defaults.
    pub upstream_options: Option<JsonText<UpstreamOptions>>,
    pub card_public: bool,
    /// What a partner's completed task costs besides its tokens, in millionths of a US dollar.
    pub task_price: Option<i64>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The row stays, for the links and the spend that name it.
    pub deleted_at: Option<Timestamp>,
}

impl Model {
    pub fn model_options(&self) -> crate::Result<ModelOptions> {
        Ok(self.model_options.as_ref().map(JsonText::parse).transpose()?.unwrap_or_default())
    }

    pub fn upstream_options(&self) -> crate::Result<UpstreamOptions> {
        Ok(self.upstream_options.as_ref().map(JsonText::parse).transpose()?.unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
