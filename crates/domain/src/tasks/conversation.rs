use sha2::{Digest, Sha256};
use types::{AgentId, ConversationId, TeamId, tasks::ConversationKind};
use uuid::Uuid;

use crate::{
    publishing::access::Caller,
    store::rows::{agent, conversation},
};

/// Which caller is talking to which agent, and so who is charged for a turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConversationKey {
    pub id: ConversationId,
    pub team: TeamId,
    pub agent: AgentId,
    pub kind: ConversationKind,
    pub caller: Uuid,
}

impl ConversationKey {
    /// The id is derived, so no request has to look it up and replicas cannot disagree on it.
    pub fn new(kind: ConversationKind, caller: Uuid, agent: &agent::Model) -> Self {
        let purpose: &[u8] = match kind {
            ConversationKind::Partner => b"partner",
            ConversationKind::Visitor => b"visitor",
            ConversationKind::Owner => b"owner",
            ConversationKind::Rehearsal => b"rehearsal",
        };
        let digest = Sha256::new().chain_update(purpose).chain_update(caller).chain_update(agent.id.0).finalize();
        let id = uuid::Builder::from_custom_bytes(std::array::from_fn(|index| digest[index])).into_uuid();
        Self { id: ConversationId(id), team: agent.team_id, agent: agent.id, kind, caller }
    }

    pub fn of(caller: &Caller) -> Self {
        Self::new(caller.kind(), caller.id(), &caller.snapshot().agent)
    }
}

impl From<&conversation::Model> for ConversationKey {
    fn from(row: &conversation::Model) -> Self {
        Self { id: row.id, team: row.team_id, agent: row.agent_id, kind: row.kind, caller: row.caller_id }
    }
}
