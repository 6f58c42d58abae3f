//! One write of a task, as a turn asks for it.

use std::sync::Arc;

use types::{ReplicaId, Timestamp};

use super::{
    ledger::Charge,
    reservations::{Grant, Wanted},
};
use crate::{publishing::push::AcceptedPush, store::rows::task, tasks::ConversationKey};

pub(crate) struct Write {
    pub kind: WriteKind,
    /// The task as the writer would have it. Only its `stored_bytes` is as before the write, unless the task is new.
    pub row: task::Model,
    pub conversation: ConversationKey,
    /// Made only if the write wins.
    pub charge: Charge,
    /// The config that came with the message, likewise.
    pub push: Option<Arc<AcceptedPush>>,
    /// The call to a model for which tokens are to be held, likewise.
    pub next_call: Option<Wanted>,
}

impl Write {
    /// A write that costs nobody anything.
    pub fn free(kind: WriteKind, row: task::Model, conversation: ConversationKey) -> Self {
        Self { kind, row, conversation, charge: Charge::default(), push: None, next_call: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WriteKind {
    /// Inserts the task. Loses to a task with the same retry key.
    Open,
    ReleaseRetryKey,
    /// Takes a task that waits for input back to work, if it has not moved since the given time.
    Resume(Timestamp),
    Checkpoint,
    /// Charges what a model's turn has spent so far, before its next call.
    Reserve,
    /// Moves a working task from the given replica to the one in the row.
    Adopt(ReplicaId),
    /// Cancels a task that has waited for input since the given time, or else one that is working.
    Cancel {
        waiting_since: Option<Timestamp>,
    },
    /// Stores the end of the given replica's turn. The text and the spend count even where a cancellation came
    /// first; the state then stays as it is.
    Finish(ReplicaId),
}

#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    /// Each write is conditional on the state before it.
    pub won: bool,
    /// For the write's `next_call`.
    pub grant: Option<Grant>,
}
