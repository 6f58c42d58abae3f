use serde::{Deserialize, Serialize};

use crate::{NoteId, Timestamp};

/// Something that an agent keeps in mind in its team's own turns. No partner's turn reads or writes one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Note {
    pub id: NoteId,
    pub text: String,
    /// The agent wrote it, with its `remember` tool.
    pub by_agent: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"text": "Gate B is shut until Friday."}))))]
#[serde(deny_unknown_fields)]
pub struct NoteText {
    pub text: String,
}
