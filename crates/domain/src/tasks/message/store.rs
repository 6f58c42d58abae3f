//! A turn's writes before its end. Each says whether it won, and a first write refunds the admission if not.

use std::sync::Arc;

use types::ReplicaId;

use super::{
    finish,
    turn::{Beginning, Turn, TurnResult},
};
use crate::{
    Error, Result,
    publishing::push::AcceptedPush,
    tasks::{
        ConversationKey, Tasks,
        limits::Admission,
        live::LiveTask,
        record::RetryKey,
        storage::{
            Charge,
            writer::{Write, WriteKind},
        },
    },
};

const QUICKLY_STORED_BYTES: usize = 128 << 10;

/// Stores the task as working on this replica.
pub(super) async fn as_working(turn: &mut Turn) -> Result<bool> {
    let stored = write(turn, Some(turn.app.replica), Charge::default()).await;
    if stored == Ok(true) {
        let id = turn.live.progress().record.id;
        turn.app.running.lock().insert(id, turn.live.clone());
    }
    close_admission(turn, &stored);
    stored
}

/// Stores a task that has been answered already. Nobody can see it before that.
pub(super) async fn as_ended(mut turn: Turn, result: TurnResult) -> Result<bool> {
    // A burst of small messages need not wait for the disk. A large one is at work until it is stored.
    if turn.live.claim().bytes() <= QUICKLY_STORED_BYTES {
        turn.admission.iter_mut().for_each(Admission::mark_ended);
    }
    let charge = {
        let progress = &mut *turn.live.progress();
        finish::conclude(&turn, &mut progress.record, progress.spent, result)
            .with_price(&mut progress.record, turn.task_price())
    };
    let stored = write(&turn, None, charge).await;
    close_admission(&mut turn, &stored);
    stored
}

async fn write(turn: &Turn, running_on: Option<ReplicaId>, charge: Charge) -> Result<bool> {
    let _span = turn.span.step("store");
    let (kind, retry_key) = match turn.beginning {
        // After a failure, sending the message again is a new attempt.
        Beginning::NewTask { retry_key, .. } => (WriteKind::Open, (!charge.failed).then_some(retry_key)),
        Beginning::Reply { waiting_since } => (WriteKind::Resume(waiting_since), None),
        Beginning::Adopted { from } => (WriteKind::Adopt(from), None),
    };
    let drawn = turn.admission.as_ref().map_or(0, Admission::drawn);
    let charge = Charge { opened: kind == WriteKind::Open, drawn, ..charge };
    write_record(turn, kind, (retry_key, running_on, turn.extras.push.clone()), charge).await
}

/// Stores what the running turn has so far, for other replicas to follow or to adopt.
pub(super) async fn checkpoint(turn: &Turn) -> Result<bool> {
    write_record(turn, WriteKind::Checkpoint, (None, Some(turn.app.replica), None), Charge::default()).await
}

async fn write_record(turn: &Turn, kind: WriteKind, keys: Keys, charge: Charge) -> Result<bool> {
    let conversation = turn.conversation;
    if turn.live.progress().record.files.unstored().is_empty() {
        return write_live(&turn.app, &turn.live, conversation, kind, keys, charge).await;
    }
    // Apart from the turn, which drops a checkpoint when it ends, and would then store the same files again.
    let (app, live, storing) = (turn.app.clone(), turn.live.clone(), turn.live.storing.clone().lock_owned().await);
    let write = async move {
        let _storing = storing;
        write_live(&app, &live, conversation, kind, keys, charge).await
    };
    turn.app.turns.spawn(Box::pin(write)).await.map_err(Error::internal)?
}

/// The task's retry key, the replica that it runs on, and the push config that came with the message.
type Keys = (Option<RetryKey>, Option<ReplicaId>, Option<Arc<AcceptedPush>>);

async fn write_live(
    app: &Tasks,
    live: &LiveTask,
    conversation: ConversationKey,
    kind: WriteKind,
    (retry_key, running_on, push): Keys,
    charge: Charge,
) -> Result<bool> {
    let (mut row, files) = {
        let record = &live.progress().record;
        (record.row(retry_key, running_on)?, record.files.unstored())
    };
    let bytes = row.bytes();
    if kind == WriteKind::Open {
        row.stored_bytes = bytes;
    }
    let won = app.writer.ask_with(app, Write { kind, row, conversation, charge, push }, &files).await?;
    if won {
        let record = &mut live.progress().record;
        record.files.mark_stored(files.len());
        if matches!(kind, WriteKind::Open | WriteKind::Resume(_)) {
            record.stored_bytes = bytes;
        }
    }
    Ok(won)
}

fn close_admission(turn: &mut Turn, stored: &Result<bool>) {
    match stored {
        Ok(true) => turn.admission.iter_mut().for_each(Admission::mark_stored),
        _ => turn.admission.take().into_iter().for_each(Admission::refund),
    }
}
