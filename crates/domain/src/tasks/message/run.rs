//! The engine's work on a turn.

use std::{
    panic::AssertUnwindSafe,
    time::{Duration, Instant},
};

use futures::FutureExt;

use super::{
    history,
    turn::{Beginning, Turn, TurnResult},
};
use crate::{
    engines::{Ending, Failure, Tools, TurnInput},
    publishing::access::DoorRefusal,
    tasks::{
        live::StopReason,
        storage::writer::{Write, WriteKind},
    },
};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);

/// A pure engine's turn, which needs the message alone and is over at once.
pub(super) async fn pure(turn: &Turn, tools: Tools) -> TurnResult {
    let started = Instant::now();
    let parts = turn.live.progress().record.history[0].parts.clone();
    let input = TurnInput { parts, history: Vec::new(), state: None, is_reply: false, tools };
    TurnResult { ending: turn.engine.answer(input, &*turn.live).await, took: started.elapsed() }
}

/// Runs the engine until it has answered, or until the turn is stopped from outside.
pub(super) async fn until_stopped(turn: &Turn, tools: Tools) -> TurnResult {
    let started = Instant::now();
    let ending = tokio::select! {
        ending = answer(turn, tools) => ending,
        () = turn.live.stopped() => Ok(Ending::Completed),
        () = stop_when_access_ends(turn) => Ok(Ending::Completed),
        () = store_checkpoints(turn), if turn.app.db.is_shared() => Ok(Ending::Completed),
    };
    TurnResult { ending, took: started.elapsed() }
}

async fn answer(turn: &Turn, tools: Tools) -> Result<Ending, Failure> {
    let (id, thread, parts, own_state) = {
        let record = &turn.live.progress().record;
        let parts = record.history.last().map(|message| message.parts.clone()).unwrap_or_default();
        (record.id, record.context_id.clone(), parts, record.engine_state.clone())
    };
    let (history, thread_state) = if let Beginning::NewTask { is_new_thread: true, .. } = turn.beginning {
        (Vec::new(), None)
    } else {
        let earlier = Box::pin(history::thread_before(&turn.app, turn.conversation.id, &thread, id)).await;
        earlier.map_err(|error| Failure(format!("The thread could not be read. {error}")))?
    };
    let is_reply = matches!(turn.beginning, Beginning::Reply { .. });
    let input = TurnInput { parts, history, state: own_state.or(thread_state), is_reply, tools };
    let answered = AssertUnwindSafe(turn.engine.answer(input, &*turn.live)).catch_unwind().await;
    answered.unwrap_or_else(|_| Err(Failure("The engine crashed. The server's log has the cause.".into())))
}

/// Returns once it has stopped the turn.
async fn stop_when_access_ends(turn: &Turn) {
    let Some(mut partner) = turn.partner.clone() else { return std::future::pending().await };
    let reason = loop {
        match partner.recheck_with_any_secret(&turn.app).await {
            Ok(still) => partner = still,
            Err(DoorRefusal::Key | DoorRefusal::Agent) => break StopReason::AccessLost,
            Err(DoorRefusal::Unavailable(_)) => break StopReason::AccessUnknown,
        }
    };
    turn.live.stop(reason);
}

/// Stores the text so far for other replicas to follow, and never returns.
async fn store_checkpoints(Turn { app, live, conversation, .. }: &Turn) {
    let mut stored = 0;
    loop {
        tokio::time::sleep(CHECKPOINT_EVERY).await;
        live.until(|progress| progress.entries.len() > stored).await;
        let (entries, row) = {
            let progress = live.progress();
            (progress.entries.len(), progress.record.row(None, Some(app.replica)))
        };
        if let Ok(row) = row
            && app.writer.ask(Write::free(WriteKind::Checkpoint, row, *conversation)).await.is_ok()
        {
            stored = entries;
        }
    }
}
