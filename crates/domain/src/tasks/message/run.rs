//! The engine's work on a turn.

use std::{
    panic::AssertUnwindSafe,
    time::{Duration, Instant},
};

use futures::FutureExt;

use super::{
    input, observe, store,
    turn::{Turn, TurnResult},
};
use crate::{
    base::{retry, trace::Span},
    engines::{Ending, Failure, Tools, TurnInput, TurnSetting},
    publishing::access::DoorRefusal,
    tasks::{budget::Opening, live::StopReason},
};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);
const CHECKPOINT_PATIENCE: Duration = Duration::from_secs(3_600);
/// A turn that ends within this of a milestone needs no write for it.
const MILESTONE_STORED_AFTER: Duration = Duration::from_millis(25);

/// A pure engine's turn, which needs the message alone and is over at once.
pub(super) async fn pure(turn: &Turn, tools: Tools) -> TurnResult {
    let started = Instant::now();
    let _span = turn.span.step("answer");
    let message = turn.live.progress().record.history[0].clone();
    let input = TurnInput { message, tools, setting: TurnSetting::default() };
    TurnResult { ending: turn.engine.answer(input, &*turn.live).await, took: started.elapsed() }
}

/// Runs the engine until it has answered, or until the turn is stopped from outside.
pub(super) async fn until_stopped(turn: &Turn, tools: Tools, opening: Opening) -> TurnResult {
    let started = Instant::now();
    let span = turn.span.step("answer");
    let ending = tokio::select! {
        biased;
        () = turn.live.stopped() => Ok(Ending::COMPLETED),
        ending = answer(turn, tools, opening, span.clone()) => ending,
        () = stop_when_access_ends(turn) => Ok(Ending::COMPLETED),
        () = store_checkpoints(turn), if turn.app.db.is_shared() || turn.engine.outlives_us() => Ok(Ending::COMPLETED),
    };
    observe::failure(&span, &ending);
    TurnResult { ending, took: started.elapsed() }
}

async fn answer(turn: &Turn, tools: Tools, opening: Opening, span: Span) -> Result<Ending, Failure> {
    let input = Box::pin(input::gather(turn, tools, opening, span)).await;
    let input = input.map_err(|error| Failure::passing(format!("The thread could not be read. {error}")))?;
    let answered = AssertUnwindSafe(turn.engine.answer(input, &*turn.live)).catch_unwind().await;
    answered.unwrap_or_else(|_| Err(Failure::lasting("The engine crashed. The server's log has the cause.")))
}

/// Returns once it has stopped the turn.
async fn stop_when_access_ends(turn: &Turn) {
    let Some(caller) = &turn.caller else { return std::future::pending().await };
    turn.live.stop(match caller.access_ended(&turn.app).await {
        DoorRefusal::Key | DoorRefusal::Agent => StopReason::AccessLost,
        DoorRefusal::Failed(_) => StopReason::AccessUnknown,
    });
}

/// Stores the task at each milestone, and the answer as it grows. Never returns.
async fn store_checkpoints(turn: &Turn) {
    let (live, mut stored) = (&turn.live, 0);
    loop {
        let has_grown = async {
            tokio::time::sleep(CHECKPOINT_EVERY).await;
            live.until(|progress| progress.entries.len() > stored).await;
        };
        tokio::select! {
            () = live.milestone() => tokio::time::sleep(MILESTONE_STORED_AFTER).await,
            () = has_grown => {}
        }
        stored = live.progress().entries.len();
        // The turn does not depend on it, and the next checkpoint or the ending stores all that this one had.
        drop(Box::pin(retry::while_unavailable(CHECKPOINT_PATIENCE, |_| store::checkpoint(turn))).await);
    }
}
