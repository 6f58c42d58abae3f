//! Setting an admitted turn going: how much of the engine's work comes before its task is stored.

use std::{pin::pin, time::Duration};

use tokio::{sync::oneshot, time::timeout};

use super::{admit, finish, run, store, turn::Turn};
use crate::{
    Error, Result,
    engines::Tools,
    tasks::{TaskError, budget::FirstCall, limits::Admission},
};

/// The caller's other messages may be waiting for this one to be stored.
const FIRST_CALL_PATIENCE: Duration = Duration::from_millis(100);
/// More than a first call usually needs. With fewer tokens left, its size decides on a refusal and is waited for.
const AMPLE_TOKENS: i64 = 200_000;

/// False if another write came first.
type Started = Result<bool, TaskError>;

/// Returns once the task is stored, with its turn under way.
pub(super) async fn start(turn: Turn, admission: Option<Admission>, tools: Tools) -> Started {
    if turn.is_answered_before_storing() {
        let result = run::pure(&turn, tools).await;
        if turn.is_capped() {
            // Spawned, so that a caller who hangs up keeps its place under the cap until the write is counted.
            let (turns, claim) = (turn.app.turns.clone(), turn.live.claim().clone());
            let storing =
                turns.spawn(async move { claim.run_turn(pin!(store::as_ended(turn, admission, result))).await });
            return storing.await.map_err(Error::internal)?;
        }
        return store::as_ended(turn, admission, result).await;
    }
    // Spawned before anything is stored, so that a caller who hangs up cannot leave a task without a turn.
    let (report, reported) = oneshot::channel();
    let (turns, claim) = (turn.app.turns.clone(), turn.live.claim().clone());
    turns.spawn(async move { claim.run_turn(pin!(take_turn(turn, admission, tools, report))).await });
    reported.await.map_err(Error::internal)?
}

/// Reports whether the task was stored, and then answers it.
async fn take_turn(turn: Turn, mut admission: Option<Admission>, tools: Tools, report: oneshot::Sender<Started>) {
    let result = {
        let (opening, announced) = turn.is_begun_before_storing().then(oneshot::channel).unzip();
        let mut answering = pin!(run::until_stopped(&turn, tools, opening));
        let mut storing = Box::pin(store_with(&turn, &mut admission, announced));
        let (stored, early_result) = tokio::select! {
            biased;
            result = &mut answering, if turn.is_begun_before_storing() => (storing.as_mut().await, Some(result)),
            stored = &mut storing => (stored, None),
        };
        drop(storing);
        let is_stored = matches!(stored, Ok(true));
        drop(report.send(stored));
        match early_result {
            _ if !is_stored => return,
            Some(result) => result,
            None => answering.await,
        }
    };
    Box::pin(finish::finish(turn, admission, result)).await;
}

/// Without a reservation if the engine ends before its first call, or is slow to get there. A call that comes late waits in
/// `announced` until the task is stored, and then reserves by itself.
async fn store_with(
    turn: &Turn,
    admission: &mut Option<Admission>,
    mut announced: Option<oneshot::Receiver<FirstCall>>,
) -> Started {
    let first_call = match &mut announced {
        Some(announced) if admit::tokens(turn, AMPLE_TOKENS).is_err() => announced.await.ok(),
        Some(announced) => timeout(FIRST_CALL_PATIENCE, announced).await.ok().and_then(Result::ok),
        None => None,
    };
    let wanted = first_call.as_ref().map(|first| first.wanted);
    wanted.iter().try_for_each(|wanted| admit::tokens(turn, wanted.call.least()))?;
    let outcome = store::as_working(turn, admission, wanted).await?;
    if let Some((first, grant)) = first_call.zip(outcome.grant) {
        let _ = first.grant.send(grant);
    }
    Ok(outcome.won)
}
