//! A task: a caller's message and what the agent made of it.

use a2a::Message;
use sea_orm::entity::prelude::*;
use types::{
    ConversationId, ReplicaId, TaskId, Timestamp,
    tasks::{Remark, TaskState},
};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tasks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TaskId,
    pub conversation_id: ConversationId,
    /// The thread.
    pub context_id: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    /// When the state last changed.
    pub updated_at: Timestamp,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub cost: i64,
    pub estimated: bool,
    /// A digest of the opening message. Its unique index is what makes a retry join this task.
    pub retry_key: Option<Vec<u8>>,
    /// The replica whose turn has yet to store its ending.
    pub replica_id: Option<ReplicaId>,
    /// What the caller is told with the state: the agent's question, or that it failed.
    pub notice: Option<String>,
    /// The true cause of a failure, for the team alone.
    pub cause: Option<String>,
    /// Whatever the engine needs to go on with this task or thread.
    pub engine_state: Option<String>,
    /// The caller's messages and the agent's questions, oldest first.
    pub history: JsonText<Vec<Message>>,
    pub answer: String,
    /// The answer's data parts.
    pub answer_data: Option<JsonText<Vec<serde_json::Value>>>,
    pub remarks: Option<JsonText<Vec<Remark>>>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
