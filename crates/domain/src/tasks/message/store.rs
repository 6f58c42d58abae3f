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
        ConversationKey, TaskError, Tasks,
        limits::Admission,
        live::LiveTask,
        read,
        record::RetryKey,
        storage::{
            Charge,
            reservations::Wanted,
            writer::{Outcome, Write, WriteKind},
        },
    },
};

const QUICKLY_STORED_BYTES: usize = 128 << 10;

/// What a write holds beside the task's record.
#[derive(Default)]
struct Beside {
    charge: Charge,
    retry_key: Option<RetryKey>,
    running_on: Option<ReplicaId>,
    push: Option<Arc<AcceptedPush>>,
    next_call: Option<Wanted>,
}

/// Stores the task as working on this replica.
pub(super) async fn as_working(
    turn: &Turn,
    admission: &mut Option<Admission>,
    next_call: Option<Wanted>,
) -> Result<Outcome, TaskError> {
    let beside = Beside { running_on: Some(turn.app.replica), next_call, ..Beside::default() };
    let stored = write_first(turn, admission.as_ref(), beside).await;
    if stored.as_ref().is_ok_and(|outcome| outcome.won) {
        let id = turn.live.progress().record.id;
        turn.app.running.lock().insert(id, turn.live.clone());
    }
    close_admission(turn, admission, stored)
}

/// Stores a task that has been answered already. Nobody can see it before that.
pub(super) async fn as_ended(
    turn: Turn,
    mut admission: Option<Admission>,
    result: TurnResult,
) -> Result<bool, TaskError> {
    // A burst of small messages need not wait for the disk. A large one is at work until it is stored.
    if turn.live.claim().bytes() <= QUICKLY_STORED_BYTES {
        admission.iter_mut().for_each(Admission::mark_ended);
    }
    let charge = {
        let progress = &mut *turn.live.progress();
        finish::conclude(&turn, &mut progress.record, progress.spent, result)
            .with_price(&mut progress.record, turn.task_price())
    };
    let stored = write_first(&turn, admission.as_ref(), Beside { charge, ..Beside::default() }).await;
    Ok(close_admission(&turn, &mut admission, stored)?.won)
}

async fn write_first(turn: &Turn, admission: Option<&Admission>, beside: Beside) -> Result<Outcome> {
    let _span = turn.span.step("store");
    let (kind, retry_key) = match turn.beginning {
        // After a failure, sending the message again is a new attempt.
        Beginning::NewTask { retry_key, .. } => (WriteKind::Open, (!beside.charge.failed).then_some(retry_key)),
        Beginning::Reply { waiting_since } => (WriteKind::Resume(waiting_since), None),
        Beginning::Adopted { from } => (WriteKind::Adopt(from), None),
    };
    let drawn = admission.map_or(0, Admission::drawn);
    let charge = Charge { opened: kind == WriteKind::Open, drawn, ..beside.charge };
    write_record(turn, kind, Beside { charge, retry_key, push: turn.extras.push.clone(), ..beside }).await
}

/// Stores what the running turn has so far, for other replicas to follow or to adopt.
pub(super) async fn checkpoint(turn: &Turn) -> Result<Outcome> {
    write_record(turn, WriteKind::Checkpoint, Beside { running_on: Some(turn.app.replica), ..Beside::default() }).await
}

async fn write_record(turn: &Turn, kind: WriteKind, beside: Beside) -> Result<Outcome> {
    let conversation = turn.conversation;
    if turn.live.progress().record.files.unstored().is_empty() {
        return write_live(&turn.app, &turn.live, conversation, kind, beside).await;
    }
    // Apart from the turn, which drops a checkpoint when it ends, and would then store the same files again.
    let (app, live, storing) = (turn.app.clone(), turn.live.clone(), turn.live.storing.clone().lock_owned().await);
    let write = async move {
        let _storing = storing;
        write_live(&app, &live, conversation, kind, beside).await
    };
    turn.app.turns.spawn(Box::pin(write)).await.map_err(Error::internal)?
}

async fn write_live(
    app: &Tasks,
    live: &LiveTask,
    conversation: ConversationKey,
    kind: WriteKind,
    Beside { charge, retry_key, running_on, push, next_call }: Beside,
) -> Result<Outcome> {
    let (mut row, files) = {
        let record = &live.progress().record;
        (record.row(retry_key, running_on)?, record.files.unstored())
    };
    let bytes = row.bytes();
    if kind == WriteKind::Open {
        row.stored_bytes = bytes;
    }
    let outcome = app.writer.ask_with(app, Write { kind, row, conversation, charge, push, next_call }, &files).await?;
    if outcome.won {
        let record = &mut live.progress().record;
        record.files.mark_stored(files.len());
        if matches!(kind, WriteKind::Open | WriteKind::Resume(_)) {
            record.stored_bytes = bytes;
        }
    }
    Ok(outcome)
}

/// A retry counts as a read. One that has no read left keeps its draw as a message, since the engine may have searched for it.
fn close_admission(
    turn: &Turn,
    admission: &mut Option<Admission>,
    stored: Result<Outcome>,
) -> Result<Outcome, TaskError> {
    match (&stored, &turn.caller, turn.beginning) {
        (Ok(Outcome { won: true, .. }), ..) => admission.iter_mut().for_each(Admission::mark_stored),
        (Ok(_), Some(caller), Beginning::NewTask { .. }) => {
            let admission = admission.take();
            read::admit(&turn.app, caller)?;
            admission.into_iter().for_each(Admission::refund);
        }
        _ => admission.take().into_iter().for_each(Admission::refund),
    }
    Ok(stored?)
}
