//! One turn: the engine's work, and the storing of its ending.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::FutureExt;
use types::{Timestamp, tasks::TaskState};

use super::{
    Conversation, Record,
    ledger::Charge,
    live::{Live, MAX_ANSWER_BYTES, Stop, storable},
    loader::Wanted,
    meter::Admission,
    read,
    writer::{Step, Write},
};
use crate::{
    App, Error, Result,
    access::Partner,
    engines::{Ending, Engine, Failure, Tools, Turn},
};

/// Worded as a failure, because some clients show it where the answer would be.
pub(super) const FAILURE_NOTICE: &str = "The agent failed to answer this message. Please try again later.";
const CHECKPOINT_EVERY: Duration = Duration::from_millis(500);

pub(super) struct Run {
    pub app: App,
    pub conversation: Conversation,
    pub partner: Option<Partner>,
    pub engine: Arc<dyn Engine>,
    pub live: Arc<Live>,
    pub admission: Option<Admission>,
    pub is_new_thread: bool,
}

impl Run {
    /// A pure engine's turn: answered first, and stored as a whole. Nobody can see the task before that.
    pub async fn at_once(mut self, tools: Tools, retry_key: Option<Vec<u8>>) -> Result<bool> {
        let started = Instant::now();
        let parts = self.live.progress().record.history[0].parts.clone();
        let turn = Turn { parts, history: Vec::new(), state: None, is_reply: false, tools };
        let answered = self.engine.answer(turn, &*self.live).await;
        let drawn = self.admission.take().map_or(0, |admission| admission.drawn);
        let (row, charge) = {
            let progress = &mut *self.live.progress();
            let charge = conclude(&mut progress.record, progress.spent, self.live.stop_reason(), answered, started);
            (progress.record.row(retry_key.filter(|_| !charge.failed), None)?, charge)
        };
        let charge = Charge { opened: true, drawn, ..charge };
        self.app.turns.writer.ask(Write { step: Step::Open, row, conversation: self.conversation, charge }).await
    }

    /// Any other turn: stored as working, which `stored` is told of, and only then answered.
    pub async fn after_storing(
        self,
        tools: Tools,
        step: Step,
        retry_key: Option<Vec<u8>>,
        stored: impl FnOnce(Result<bool>),
    ) {
        let began = self.store_beginning(step, retry_key).await;
        if began != Ok(true) {
            return stored(began);
        }
        let id = self.live.progress().record.id;
        self.app.turns.running.lock().insert(id, self.live.clone());
        stored(began);

        let started = Instant::now();
        let answered = tokio::select! {
            answered = self.answer(tools, step != Step::Open) => answered,
            () = self.live.stopped() => Ok(Ending::Completed),
            () = self.watch_partner() => Ok(Ending::Completed),
            () = self.checkpoints(), if self.app.db.is_shared() => Ok(Ending::Completed),
        };
        Box::pin(self.settle(answered, started)).await;
    }

    async fn store_beginning(&self, step: Step, retry_key: Option<Vec<u8>>) -> Result<bool> {
        let turns = &self.app.turns;
        let drawn = self.admission.as_ref().map_or(0, |admission| admission.drawn);
        let charge = Charge { opened: step == Step::Open, drawn, ..Charge::default() };
        let row = self.live.progress().record.row(retry_key, Some(turns.replica))?;
        turns.writer.ask(Write { step, row, conversation: self.conversation, charge }).await
    }

    async fn answer(&self, tools: Tools, is_reply: bool) -> Result<Ending, Failure> {
        let (id, thread, parts, own_state) = {
            let record = &self.live.progress().record;
            let parts = record.history.last().map(|message| message.parts.clone()).unwrap_or_default();
            (record.id, record.context_id.clone(), parts, record.engine_state.clone())
        };
        let (history, thread_state) = if self.is_new_thread {
            (Vec::new(), None)
        } else {
            let earlier = Box::pin(read::thread_before(&self.app, self.conversation.id, &thread, id)).await;
            earlier.map_err(|error| Failure(format!("The thread could not be read. {error}")))?
        };
        let turn = Turn { parts, history, state: own_state.or(thread_state), is_reply, tools };
        let answered = AssertUnwindSafe(self.engine.answer(turn, &*self.live)).catch_unwind().await;
        answered.unwrap_or_else(|_| Err(Failure("The engine crashed. The server's log has the cause.".into())))
    }

    /// Returns, having stopped the turn, once the partner may no longer call this agent.
    async fn watch_partner(&self) {
        let Some(mut partner) = self.partner.clone() else { return std::future::pending().await };
        while let Ok(still) = partner.recheck_standing(&self.app).await {
            partner = still;
        }
        self.live.stop(Stop::Barred);
    }

    /// Stores the text so far for other replicas to follow, and never returns.
    async fn checkpoints(&self) {
        let turns = &self.app.turns;
        let mut stored = 0;
        loop {
            tokio::time::sleep(CHECKPOINT_EVERY).await;
            self.live.until(|progress| progress.entries.len() > stored).await;
            let (entries, row) = {
                let progress = self.live.progress();
                (progress.entries.len(), progress.record.row(None, Some(turns.replica)))
            };
            if let Ok(row) = row
                && turns.writer.ask(Write::free(Step::Checkpoint, row, self.conversation)).await.is_ok()
            {
                stored = entries;
            }
        }
    }

    /// Stores the ending, for as long as that takes, and then announces whichever ending won.
    async fn settle(mut self, answered: Result<Ending, Failure>, started: Instant) {
        let (mut ended, spent) = {
            let progress = self.live.progress();
            (progress.record.clone(), progress.spent)
        };
        let charge = conclude(&mut ended, spent, self.live.stop_reason(), answered, started);
        let mut attempts = 0;
        let ended = loop {
            match self.store_ending(&ended, charge).await {
                Ok(None) => break ended,
                Ok(Some(winner)) => break winner,
                Err(trouble) if attempts > 0 => self.live.update(|progress| progress.trouble = Some(trouble)),
                Err(_) => {}
            }
            attempts += 1;
            tokio::time::sleep(Duration::from_millis(500)).await;
        };

        // A caller who hears of the ending must find the place free.
        self.admission = None;
        if let std::collections::hash_map::Entry::Occupied(entry) = self.app.turns.running.lock().entry(ended.id)
            && Arc::ptr_eq(entry.get(), &self.live)
        {
            entry.remove();
        }
        let abandoned = ended.engine_state.clone().filter(|_| self.live.stop_reason().is_some());
        self.live.update(|progress| progress.record = ended);
        if let Some(state) = abandoned {
            self.engine.abandon(&state).await;
        }
    }

    /// Returns the task as stored if another ending won.
    async fn store_ending(&self, ended: &Record, charge: Charge) -> Result<Option<Record>, Error> {
        let turns = &self.app.turns;
        let (step, row) = (Step::Settle(turns.replica), ended.row(None, None)?);
        if turns.writer.ask(Write { step, row, conversation: self.conversation, charge }).await? {
            return Ok(None);
        }
        Ok(Some(match turns.loader.ask(Wanted::Id(ended.id)).await? {
            Some(row) if row.state != TaskState::Working => Record {
                state: row.state,
                updated_at: row.updated_at,
                notice: row.notice,
                cause: row.cause,
                ..ended.clone()
            },
            // Erased, or stored by an attempt that seemed to fail and since replied to.
            Some(_) => ended.clone(),
            None => Record { state: TaskState::Canceled, notice: None, ..ended.clone() },
        }))
    }
}

/// Writes the turn's ending into `record`. A stop from outside outranks what the engine made of it.
fn conclude(
    record: &mut Record,
    spent: crate::engines::Usage,
    stop: Option<Stop>,
    answered: Result<Ending, Failure>,
    started: Instant,
) -> Charge {
    let failed = |cause: &str| (TaskState::Failed, Some(FAILURE_NOTICE.into()), Some(storable(cause).into_owned()));
    (record.state, record.notice, record.cause) = match (stop, answered) {
        (Some(Stop::Canceled), _) => (TaskState::Canceled, None, None),
        (Some(Stop::Barred), _) => (TaskState::Canceled, None, Some("The partner lost access during the turn.".into())),
        (Some(Stop::Overlong), _) => failed(&format!("The answer grew past {} MiB.", MAX_ANSWER_BYTES >> 20)),
        (Some(Stop::Shutdown), _) => failed("The server was shut down before the turn ended."),
        (None, Err(Failure(cause))) => failed(&cause),
        (None, Ok(Ending::InputRequired(ask))) => (TaskState::InputRequired, Some(storable(&ask).into_owned()), None),
        (None, Ok(Ending::Completed)) => (TaskState::Completed, None, None),
    };
    record.updated_at = Timestamp::now();
    record.usage.input_tokens += spent.input_tokens;
    record.usage.output_tokens += spent.output_tokens;
    record.usage.cost += spent.cost;
    record.usage.estimated |= spent.estimated;
    let state = match record.state {
        TaskState::Completed => "completed",
        TaskState::Failed => "failed",
        TaskState::Canceled => "canceled",
        TaskState::Working | TaskState::InputRequired => "input_required",
    };
    metrics::histogram!("doorplate_turn_seconds", "state" => state).record(started.elapsed());
    metrics::counter!("doorplate_tokens_total").increment((spent.input_tokens + spent.output_tokens).unsigned_abs());
    if record.state == TaskState::Failed {
        // The cause can quote a provider, and so a partner's words. It stays with the task.
        tracing::warn!(task = %record.id, conversation = %record.conversation, "a turn failed");
    }
    let turn_millis = Some(i64::try_from(started.elapsed().as_millis()).unwrap_or_default());
    Charge { turn_millis, failed: record.state == TaskState::Failed, spent, ..Charge::default() }
}
