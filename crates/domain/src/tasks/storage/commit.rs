//! What one commit does: its writes of tasks, and all that they are charged.

use types::tasks::TaskState;

use super::{
    ledger::{Charge, Ledger},
    push_rows,
    reservations::Reservations,
    task_rows::{self, Finished},
    uploads::{self, Upload},
    write::{Outcome, Write, WriteKind},
};
use crate::{
    Result,
    engines::Usage,
    store::{db::Session, rows::meter},
};

pub(super) struct Queued {
    pub write: Write,
    /// Attached to the task, if the write stores any of its content.
    pub uploads: Vec<Upload>,
}

/// Also returns the meters that it drew on, as they now stand.
pub(super) async fn write_all(db: Session<'_>, writes: &[Queued]) -> Result<(Vec<Outcome>, Vec<meter::Model>)> {
    let plain = || writes.iter().map(|queued| &queued.write);
    let opening = Vec::from_iter(plain().filter(|write| write.kind == WriteKind::Open).map(|write| &write.row));
    let duplicates = task_rows::insert(db, &opening).await?;
    let reserving = Vec::from_iter(plain().filter(|write| write.charge.has_reservation).map(|write| write.row.id));
    let mut reservations = Reservations::of(db, reserving).await?;
    let mut ledger = Ledger::new();
    let mut outcomes = Vec::with_capacity(writes.len());
    for Queued { write: Write { kind, row, conversation, charge, push, next_call }, uploads } in writes {
        let stored_bytes = match kind {
            WriteKind::Open => row.stored_bytes,
            WriteKind::Reserve => 0,
            _ => row.bytes() - row.stored_bytes,
        };
        let mut charge = Charge { stored_bytes, ..*charge };
        if charge.has_reservation && matches!(kind, WriteKind::Finish(_)) {
            charge.spent = reservations.release(row.id, charge.spent);
        }
        let won = match *kind {
            WriteKind::Open => !duplicates.contains(&row.id),
            WriteKind::ReleaseRetryKey => task_rows::release_retry_key(db, row).await?,
            WriteKind::Resume(waiting_since) => task_rows::resume(db, row, waiting_since).await?,
            WriteKind::Checkpoint => task_rows::checkpoint(db, row).await?,
            WriteKind::Reserve => charge.spent == Usage::default() || task_rows::note_spend(db, row).await?,
            WriteKind::Adopt(from) => task_rows::adopt(db, row, from).await?,
            WriteKind::Cancel { waiting_since } => task_rows::cancel(db, row, conversation, waiting_since).await?,
            WriteKind::Finish(replica) => {
                match task_rows::finish(db, row, conversation, replica, charge.price).await? {
                    Finished::Won => true,
                    overtaken @ (Finished::Canceled | Finished::Erased) => {
                        if let Finished::Canceled = overtaken {
                            uploads::attach(db, row.id, uploads).await?;
                        } else {
                            charge.stored_bytes = 0;
                        }
                        (charge.failed, charge.price) = (false, 0);
                        ledger.add(conversation, &charge);
                        false
                    }
                    Finished::Already => false,
                }
            }
        };
        if won {
            uploads::attach(db, row.id, uploads).await?;
        }
        if let Some(wanted) = next_call.filter(|_| won) {
            charge.spent = reservations.renew(outcomes.len(), (row.id, conversation.caller), charge.spent, wanted);
        }
        if let Some(push) = push.as_ref().filter(|_| won) {
            push_rows::save(db, conversation, row.id, push).await?;
            // A lookup's task is stored with its answer.
            if row.state != TaskState::Working {
                push_rows::notify(db, conversation, (row.id, row.state, row.updated_at), None).await?;
            }
        }
        if won && matches!(kind, WriteKind::Open | WriteKind::Resume(_) | WriteKind::Reserve | WriteKind::Finish(_)) {
            ledger.add(conversation, &charge);
        }
        outcomes.push(Outcome { won, grant: None });
    }
    let readings = ledger.store(db).await?;
    for (place, grant) in reservations.store(db, &readings).await? {
        outcomes[place].grant = Some(grant);
    }
    Ok((outcomes, readings))
}
