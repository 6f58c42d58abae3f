use std::time::Duration;

use a2a::Task;
use types::{Timestamp, tasks::TaskState};

use super::{
    Conversation, Record, Refusal,
    live::{Progress, Stop},
    read,
    writer::{Step, Write},
};
use crate::{App, Result, access::Partner, cache::Snapshot};

/// How long a cancellation waits for the turn's last text, which it does not need in order to hold.
const WIND_DOWN: Duration = Duration::from_secs(2);

pub async fn cancel(app: &App, partner: &Partner, id: &str) -> Result<Task, Refusal> {
    let conversation = Conversation::of(partner);
    let canceled = async { cancel_in(app, conversation, read::stored(app, &conversation, id).await?).await }.await;
    // Polling must never keep a partner from stopping a task, so only a miss draws on its reads.
    if canceled.is_err() {
        read::admit(app, partner)?;
    }
    Ok(canceled?.task())
}

/// Cancels a task of `conversation`. The stored state decides; a turn on another replica notices it there.
pub(crate) async fn cancel_in(app: &App, conversation: Conversation, stored: Record) -> Result<Record, Refusal> {
    let was = stored.state;
    let canceled = Record { state: TaskState::Canceled, updated_at: Timestamp::now(), notice: None, ..stored };
    let write = Write::free(Step::Cancel, canceled.row(None, None)?, conversation);
    if was.has_ended() || !app.turns.writer.ask(write).await? {
        return Err(Refusal::NotCancelable);
    }
    if let Some(live) = app.turns.live(canceled.id) {
        live.stop(Stop::Canceled);
        drop(tokio::time::timeout(WIND_DOWN, live.until(Progress::is_over)).await);
        let record = live.progress().record.clone();
        return Ok(if record.state == TaskState::Canceled { record } else { canceled });
    }
    if let (TaskState::InputRequired, Some(state)) = (was, canceled.engine_state.clone()) {
        app.turns.tracker.spawn(abandon(app.clone(), conversation, state));
    }
    Ok(canceled)
}

/// Tells the engine of a task that had no turn to do so.
async fn abandon(app: App, conversation: Conversation, state: String) -> Result<()> {
    let profile = Snapshot::take(&app).await?.profile(conversation.agent).await?;
    if let Some(profile) = profile {
        profile.prepared(&app).await?.engine.abandon(&state).await;
    }
    Ok(())
}
