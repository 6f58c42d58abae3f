//! A turn's first write. Each function says whether it won, and refunds the admission if not.

use types::ReplicaId;

use super::{
    finish,
    turn::{Beginning, Turn, TurnResult},
};
use crate::{
    Result,
    tasks::{
        limits::Admission,
        storage::{
            Charge,
            writer::{Write, WriteKind},
        },
    },
};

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
    turn.admission.iter_mut().for_each(Admission::mark_ended);
    let charge = {
        let progress = &mut *turn.live.progress();
        finish::conclude(&mut progress.record, progress.spent, turn.live.stop_reason(), result)
            .with_price(&mut progress.record, turn.task_price())
    };
    let stored = write(&turn, None, charge).await;
    close_admission(&mut turn, &stored);
    stored
}

async fn write(turn: &Turn, running_on: Option<ReplicaId>, charge: Charge) -> Result<bool> {
    let (kind, retry_key) = match turn.beginning {
        // After a failure, sending the message again is a new attempt.
        Beginning::NewTask { retry_key, .. } => (WriteKind::Open, (!charge.failed).then_some(retry_key)),
        Beginning::Reply { waiting_since } => (WriteKind::Resume(waiting_since), None),
    };
    let row = turn.live.progress().record.row(retry_key, running_on)?;
    let drawn = turn.admission.as_ref().map_or(0, Admission::drawn);
    let charge = Charge { opened: kind == WriteKind::Open, drawn, ..charge };
    turn.app.writer.ask(Write { kind, row, conversation: turn.conversation, charge }).await
}

fn close_admission(turn: &mut Turn, stored: &Result<bool>) {
    match stored {
        Ok(true) => turn.admission.iter_mut().for_each(Admission::mark_stored),
        _ => turn.admission.take().into_iter().for_each(Admission::refund),
    }
}
