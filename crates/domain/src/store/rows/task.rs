//! A task: a caller's message and what the agent made of it.

use a2a::{Artifact, Json, Message};
use sea_orm::entity::prelude::*;
use types::{
    ConversationId, ReplicaId, TaskId, Timestamp,
    tasks::{ModelDetails, Remark, TaskState},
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
    /// What the caller is told with the state: a closing message, a question, or that it failed.
    pub status_message: Option<JsonText<Message>>,
    /// The true cause of a failure or a cancellation, for the team alone.
    pub cause: Option<String>,
    /// Whatever the engine needs to go on with this task or thread.
    pub engine_state: Option<String>,
    /// The caller's messages and the agent's questions, oldest first.
    pub history: JsonText<Vec<Message>>,
    pub artifacts: JsonText<Vec<Artifact>>,
    /// What the agent set on its task, as far as it passes.
    pub metadata: Option<JsonText<Json>>,
    /// The sum of its rows in `task_files`.
    pub file_bytes: i64,
    pub remarks: Option<JsonText<Vec<Remark>>>,
    /// Whether its row in `task_words` is up to date.
    pub is_indexed: bool,
    pub model_details: Option<JsonText<ModelDetails>>,
    /// What its partner's meter counts for it: [`Model::bytes`] at the last beginning or end of a turn.
    pub stored_bytes: i64,
    /// Whether it has ever had a push config. Only the write of one sets it.
    pub has_push: bool,
}

/// Of the row's content. Both databases know these lengths without reading the text.
pub const TEXT_BYTES: &str = "CAST(octet_length(history) + octet_length(artifacts) + coalesce(octet_length(status_message), 0) \
    + coalesce(octet_length(metadata), 0) + coalesce(octet_length(remarks), 0) \
    + coalesce(octet_length(engine_state), 0) AS bigint)";
/// About what the other columns and the indexes take.
const FIXED_BYTES: i64 = 512;

impl Model {
    /// As [`TEXT_BYTES`].
    pub fn text_bytes(&self) -> usize {
        let message = self.status_message.as_ref().map(JsonText::as_str);
        let optional =
            [message, self.metadata.as_ref().map(JsonText::as_str), self.remarks.as_ref().map(JsonText::as_str)];
        optional
            .into_iter()
            .flatten()
            .chain(self.engine_state.as_deref())
            .chain([self.history.as_str(), self.artifacts.as_str()])
            .map(str::len)
            .sum()
    }

    /// About what the task takes on disk, with its files.
    pub fn bytes(&self) -> i64 {
        FIXED_BYTES + self.text_bytes() as i64 + self.file_bytes
    }
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
