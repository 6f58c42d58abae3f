//! The end of a turn: it is stored, and only then announced.

use std::{collections::hash_map::Entry, sync::Arc, time::Duration};

use a2a::Part;
use types::tasks::TaskState;

use super::{
    observe::{self, Ended},
    turn::{Turn, TurnResult},
};
use crate::{
    Error, ErrorKind, Result,
    base::retry,
    engines::{self, Ending, Failure, Usage},
    publishing::access::Caller,
    tasks::{
        TaskRecord,
        files::MAX_TASK_FILE_BYTES,
        limits::Admission,
        live::{MAX_ANSWER_BYTES, MAX_ARTIFACTS, MAX_UPDATES, StopReason, message_size},
        storage::{
            Charge,
            loader::Wanted,
            writer::{Write, WriteKind},
        },
    },
};

/// How long an answer is held while the database is away. After that, recovery fails the task once it is back.
const STORING_PATIENCE: Duration = Duration::from_secs(3_600);
const HANDED_OVER: &str =
    "This server is shutting down, and the task goes on. Get it, subscribe to it, or send the same message again.";
const TAKEN_OVER: &str = "Another server has taken the task over. Get it, or subscribe to it.";
const NOT_STORABLE: &str = "The answer could not be stored. The server's log has the cause.";

pub(super) async fn finish(turn: Turn, admission: Option<Admission>, result: TurnResult) {
    if turn.live.stop_reason() == Some(StopReason::Shutdown) && turn.engine.outlives_us() {
        return hand_over(turn).await;
    }
    drop(turn.live.storing.lock().await);
    let (mut ended, spent) = {
        let progress = turn.live.progress();
        (progress.record.clone(), progress.spent)
    };
    let charge = conclude(&turn, &mut ended, spent, result).with_price(&mut ended, turn.task_price());
    let charge = Charge { has_reservation: turn.engine.uses_tokens(), ..charge };
    let stored = match store_patiently(&turn, &ended, charge).await {
        Err(error) if error.kind != ErrorKind::Unavailable => store_as_failed(&turn, &ended, charge).await,
        stored => stored,
    };
    if stored.is_err() && charge.has_reservation {
        turn.app.given_up.lock().insert(ended.id);
    }

    // A caller who hears of the ending must be able to start its next task.
    admission.into_iter().for_each(|admission| admission.spend(spent.input_tokens + spent.output_tokens));
    if let Entry::Occupied(entry) = turn.app.running.lock().entry(ended.id)
        && Arc::ptr_eq(entry.get(), &turn.live)
    {
        entry.remove();
    }
    turn.live.update(|progress| match stored {
        Ok(Some(stored)) => progress.record = stored,
        Ok(None) => progress.error = Some(Error::new(ErrorKind::Unavailable, TAKEN_OVER)),
        Err(error) => progress.error = Some(error),
    });
    turn.span.end();
    // Another replica may have adopted a turn whose ending we could not store.
    let is_given_up =
        matches!(turn.live.progress().record.state, TaskState::Failed | TaskState::Canceled | TaskState::Rejected);
    if let Some(state) = ended.engine_state.filter(|_| is_given_up) {
        engines::abandon(&turn.app, turn.conversation.team, &state).await;
    }
}

/// Leaves the task working, for the next server or another replica to adopt.
async fn hand_over(turn: Turn) {
    if let Err(error) = super::store::checkpoint(&turn).await {
        tracing::warn!(%error, "a task was handed over as it was last stored");
    }
    turn.live.update(|progress| progress.error = Some(Error::new(ErrorKind::Unavailable, HANDED_OVER)));
}

/// Writes the turn's ending into `record`. A stop from outside counts for more than the engine's result.
pub(super) fn conclude(turn: &Turn, record: &mut TaskRecord, spent: Usage, result: TurnResult) -> Charge {
    let stop = turn.live.stop_reason();
    let ending = stop.or_else(|| excess(record, &result.ending)).map_or(result.ending, ending_after);
    observe::failure(&turn.span, &ending);
    match ending {
        Ok(Ending { state, message }) => record.end(state, message.map(|message| *message)),
        Err(failure) => record.fail(failure),
    }
    if stop == Some(StopReason::AccessLost) {
        record.cause = Some("The caller lost access during the turn.".into());
    }
    record.usage += spent;
    let channel = turn.caller.as_ref().map_or("other", Caller::channel_name);
    observe::ending(&turn.span, turn.conversation, channel, Ended { task: record, spent, took: result.took });
    let turn_millis = Some(i64::try_from(result.took.as_millis()).unwrap_or_default());
    Charge { turn_millis, failed: record.state == TaskState::Failed, spent, ..Charge::default() }
}

/// The limit that the ending's message is over, if any.
fn excess(record: &TaskRecord, ending: &Result<Ending, Failure>) -> Option<StopReason> {
    let (Ok(Ending { message, .. }) | Err(Failure { message, .. })) = ending;
    let message = message.as_ref()?;
    if record.file_bytes() + message.parts.iter().map(Part::file_bytes).sum::<usize>() > MAX_TASK_FILE_BYTES {
        return Some(StopReason::FilesTooLarge);
    }
    (message_size(message) > MAX_ANSWER_BYTES).then_some(StopReason::AnswerTooLong)
}

fn ending_after(stop: StopReason) -> Result<Ending, Failure> {
    Err(match stop {
        StopReason::Canceled | StopReason::AccessLost => {
            return Ok(Ending { state: TaskState::Canceled, message: None });
        }
        StopReason::AccessUnknown => Failure::passing("The caller's access could not be checked again."),
        StopReason::Shutdown => Failure::passing("The server was shut down before the turn ended."),
        StopReason::AnswerTooLong => Failure::lasting(format!(
            "The answer grew past {} MiB, {MAX_ARTIFACTS} artifacts or {MAX_UPDATES} updates.",
            MAX_ANSWER_BYTES >> 20
        )),
        StopReason::FilesTooLarge => {
            Failure::lasting(format!("The task's files grew past {} MiB.", MAX_TASK_FILE_BYTES >> 20))
        }
    })
}

async fn store_patiently(turn: &Turn, ended: &TaskRecord, charge: Charge) -> Result<Option<TaskRecord>> {
    let _span = turn.span.step("store");
    let attempt = |failures| async move {
        let stored = store(turn, ended, charge).await;
        // Followers wait for one more attempt, and are then told to ask again later.
        if let (Err(error), 1..) = (&stored, failures) {
            turn.live.update(|progress| progress.error = Some(error.clone()));
        }
        stored
    };
    retry::while_unavailable(STORING_PATIENCE, attempt).await
}

/// Returns the task with the ending that won. None if another replica has adopted it and may yet end it well.
async fn store(
    Turn { app, conversation, .. }: &Turn,
    ended: &TaskRecord,
    charge: Charge,
) -> Result<Option<TaskRecord>> {
    let write = Write { charge, ..Write::free(WriteKind::Finish(app.replica), ended.row(None, None)?, *conversation) };
    if app.writer.ask_with(app, write, &ended.files.unstored()).await?.won {
        return Ok(Some(ended.clone()));
    }
    // The turn's claim covers a task of this size.
    Ok(Some(match app.loader.row(Wanted::Id(conversation.id, ended.id), async |_| Ok(())).await? {
        Some(row) if row.state != TaskState::Working => {
            let TaskRecord { state, updated_at, status_message, cause, usage, .. } = row.try_into()?;
            TaskRecord {
                state,
                updated_at,
                status_message,
                cause,
                usage: Usage { cost: usage.cost, ..ended.usage },
                ..ended.clone()
            }
        }
        Some(row)
            if matches!(ended.state, TaskState::Failed | TaskState::Canceled)
                && row.replica_id != Some(app.replica) =>
        {
            return Ok(None);
        }
        // Stored by an attempt that seemed to fail, and replied to since.
        Some(_) => ended.clone(),
        // Erased.
        None => TaskRecord { state: TaskState::Canceled, status_message: None, ..ended.clone() },
    }))
}

/// For an answer that the database refuses: the task fails without it, and its spend still counts.
async fn store_as_failed(turn: &Turn, ended: &TaskRecord, charge: Charge) -> Result<Option<TaskRecord>> {
    let mut failed = TaskRecord { artifacts: Vec::new(), remarks: Vec::new(), ..ended.clone() };
    failed.files.drop_unstored();
    failed.fail(Failure::passing(NOT_STORABLE));
    failed.usage.cost -= charge.price;
    let stored = store_patiently(turn, &failed, Charge { failed: true, price: 0, ..charge }).await?;
    // Followers may still have to read the pieces that were streamed.
    Ok(stored.map(|stored| TaskRecord {
        artifacts: ended.artifacts.clone(),
        files: ended.files.clone(),
        remarks: ended.remarks.clone(),
        ..stored
    }))
}
