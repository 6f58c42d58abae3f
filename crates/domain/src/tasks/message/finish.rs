//! The end of a turn: it is stored, and only then announced.

use std::{collections::hash_map::Entry, sync::Arc, time::Duration};

use types::{Timestamp, tasks::TaskState};

use super::turn::{Turn, TurnResult};
use crate::{
    ErrorKind, Result,
    base::retry,
    engines::{Ending, Failure, Usage},
    store::rows::task,
    tasks::{
        TaskRecord,
        live::{MAX_ANSWER_BYTES, StopReason},
        record::storable,
        storage::{
            Charge,
            loader::Wanted,
            writer::{Write, WriteKind},
        },
    },
};

/// How long an answer is held while the database is away. After that, recovery fails the task once it is back.
const STORING_PATIENCE: Duration = Duration::from_secs(3_600);
const NOT_STORABLE: &str = "The answer could not be stored. The server's log has the cause.";

pub(super) async fn finish(mut turn: Turn, result: TurnResult) {
    let (mut ended, spent) = {
        let progress = turn.live.progress();
        (progress.record.clone(), progress.spent)
    };
    let charge = conclude(&mut ended, spent, turn.live.stop_reason(), result).with_price(&mut ended, turn.task_price());
    let stored = match store_patiently(&turn, &ended, charge).await {
        Err(error) if error.kind != ErrorKind::Unavailable => store_as_failed(&turn, &ended, charge).await,
        stored => stored,
    };

    // A caller who hears of the ending must be able to start its next task.
    turn.admission = None;
    if let Entry::Occupied(entry) = turn.app.running.lock().entry(ended.id)
        && Arc::ptr_eq(entry.get(), &turn.live)
    {
        entry.remove();
    }
    turn.live.update(|progress| match stored {
        Ok(stored) => progress.record = stored,
        Err(error) => progress.error = Some(error),
    });
    if let Some(state) = ended.engine_state.filter(|_| turn.live.stop_reason().is_some()) {
        turn.engine.abandon(&state).await;
    }
}

/// Writes the turn's ending into `record`. A stop from outside counts for more than the engine's result.
pub(super) fn conclude(record: &mut TaskRecord, spent: Usage, stop: Option<StopReason>, result: TurnResult) -> Charge {
    record.updated_at = Timestamp::now();
    match (stop, result.ending) {
        (Some(StopReason::Canceled), _) => record.state = TaskState::Canceled,
        (Some(StopReason::AccessLost), _) => {
            (record.state, record.cause) =
                (TaskState::Canceled, Some("The partner lost access during the turn.".into()));
        }
        (Some(StopReason::AccessUnknown), _) => record.fail("The partner's access could not be checked again."),
        (Some(StopReason::AnswerTooLong), _) => {
            record.fail(&format!("The answer grew past {} MiB.", MAX_ANSWER_BYTES >> 20))
        }
        (Some(StopReason::Shutdown), _) => record.fail("The server was shut down before the turn ended."),
        (None, Err(Failure(cause))) => record.fail(&cause),
        (None, Ok(Ending::InputRequired(question))) => {
            (record.state, record.notice) = (TaskState::InputRequired, Some(storable(&question).into_owned()));
        }
        (None, Ok(Ending::Completed)) => record.state = TaskState::Completed,
    }
    record.usage.input_tokens += spent.input_tokens;
    record.usage.output_tokens += spent.output_tokens;
    record.usage.cost += spent.cost;
    record.usage.estimated |= spent.estimated;
    observe(record, spent, result.took);
    let turn_millis = Some(i64::try_from(result.took.as_millis()).unwrap_or_default());
    Charge { turn_millis, failed: record.state == TaskState::Failed, spent, ..Charge::default() }
}

fn observe(ended: &TaskRecord, spent: Usage, took: Duration) {
    let state = match ended.state {
        TaskState::Completed => "completed",
        TaskState::Failed => "failed",
        TaskState::Canceled => "canceled",
        TaskState::Working | TaskState::InputRequired => "input_required",
    };
    metrics::histogram!("doorplate_turn_seconds", "state" => state).record(took);
    metrics::counter!("doorplate_tokens_total").increment((spent.input_tokens + spent.output_tokens).unsigned_abs());
    if ended.state == TaskState::Failed {
        // The cause can quote a provider, and so a partner's words. It stays with the task.
        tracing::warn!(task = %ended.id, conversation = %ended.conversation, "a turn failed");
    }
}

async fn store_patiently(turn: &Turn, ended: &TaskRecord, charge: Charge) -> Result<TaskRecord> {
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

/// Returns the task with the ending that won.
async fn store(Turn { app, conversation, .. }: &Turn, ended: &TaskRecord, charge: Charge) -> Result<TaskRecord> {
    let (kind, row) = (WriteKind::Finish(app.replica), ended.row(None, None)?);
    if app.writer.ask(Write { kind, row, conversation: *conversation, charge }).await? {
        return Ok(ended.clone());
    }
    Ok(match app.loader.ask(Wanted::Id(conversation.id, ended.id)).await? {
        Some(task::Model { state, updated_at, notice, cause, cost, .. }) if state != TaskState::Working => {
            TaskRecord { state, updated_at, notice, cause, usage: Usage { cost, ..ended.usage }, ..ended.clone() }
        }
        // Stored by an attempt that seemed to fail, and replied to since.
        Some(_) => ended.clone(),
        // Erased.
        None => TaskRecord { state: TaskState::Canceled, notice: None, ..ended.clone() },
    })
}

/// For an answer that the database refuses: the task fails without it, and its spend still counts.
async fn store_as_failed(turn: &Turn, ended: &TaskRecord, charge: Charge) -> Result<TaskRecord> {
    let mut failed = TaskRecord { answer: String::new(), data: Vec::new(), remarks: Vec::new(), ..ended.clone() };
    failed.fail(NOT_STORABLE);
    failed.usage.cost -= charge.price;
    let stored = store_patiently(turn, &failed, Charge { failed: true, price: 0, ..charge }).await?;
    // Followers may still have to read the pieces that were streamed.
    Ok(TaskRecord { answer: ended.answer.clone(), data: ended.data.clone(), remarks: ended.remarks.clone(), ..stored })
}
