//! A task in memory while someone writes or follows it.

mod follower;
mod subscribers;

use std::{ops::Range, sync::OnceLock};

pub use follower::{Follower, Update};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
pub(crate) use subscribers::{SubscriberCounts, SubscriberPermit};
use tokio::sync::Notify;
use types::tasks::{Remark, TaskState};

use crate::{
    Error,
    engines::{Output, Usage},
    tasks::record::{TaskRecord, storable},
};

/// Text and JSON together. A stream's closing event can hold all of the text, and some clients cap an event at 4 MiB.
pub(crate) const MAX_ANSWER_BYTES: usize = 2 << 20;
/// Remarks beyond this are dropped, and the turn goes on.
const MAX_REMARK_BYTES: usize = 256 << 10;

pub(crate) struct LiveTask {
    progress: Mutex<Progress>,
    changed: Notify,
    stop: OnceLock<StopReason>,
    stopped: Notify,
}

pub(crate) struct Progress {
    /// Its state is always one that has been stored.
    pub record: TaskRecord,
    /// The order in which the record grew. Followers keep a place in it, so a slow one costs no memory.
    pub entries: Vec<Entry>,
    /// What this turn has used, which `record` does not include yet.
    pub spent: Usage,
    /// Set while the ending cannot be stored or read.
    pub error: Option<Error>,
    answer_bytes: usize,
    remark_bytes: usize,
}

pub(crate) enum Entry {
    Piece(Range<usize>),
    Data(usize),
    /// A remark by its index, and where the new text of a reasoning lies within it.
    Remark(usize, Range<usize>),
}

/// Why a turn is being ended from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StopReason {
    Canceled,
    /// The partner's key was revoked, or the door closed.
    AccessLost,
    /// The database was away for too long to check the partner again.
    AccessUnknown,
    AnswerTooLong,
    Shutdown,
}

impl LiveTask {
    /// Followers start from the end of what `record` holds.
    pub fn new(record: TaskRecord) -> Self {
        let answer_bytes = record.answer.len() + record.data.iter().map(|data| data.to_string().len()).sum::<usize>();
        let remark_bytes =
            record.remarks.iter().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text.len()).sum();
        let entries = Vec::with_capacity(32);
        let progress = Progress { record, entries, spent: Usage::default(), error: None, answer_bytes, remark_bytes };
        Self { progress: Mutex::new(progress), changed: Notify::new(), stop: OnceLock::new(), stopped: Notify::new() }
    }

    /// Followers can replay all that `stored` holds.
    pub fn replaying(stored: TaskRecord) -> Self {
        let blank = TaskRecord { answer: String::new(), data: Vec::new(), remarks: Vec::new(), ..stored.clone() };
        let live = Self::new(blank);
        live.catch_up(stored);
        live
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock()
    }

    pub fn update(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.progress.lock());
        self.changed.notify_waiters();
    }

    pub async fn until(&self, reached: impl Fn(&Progress) -> bool) {
        loop {
            let changed = self.changed.notified();
            if reached(&self.progress.lock()) {
                return;
            }
            changed.await;
        }
    }

    pub fn stop(&self, reason: StopReason) {
        if self.stop.set(reason).is_ok() {
            self.stopped.notify_one();
        }
    }

    pub fn stop_reason(&self) -> Option<StopReason> {
        self.stop.get().copied()
    }

    pub async fn stopped(&self) {
        self.stopped.notified().await;
    }

    /// Takes over what another replica has stored since it was last read.
    pub fn catch_up(&self, stored: TaskRecord) {
        self.update(|progress| {
            let known = progress.record.remarks.len();
            let known_reasoning = match progress.record.remarks.last() {
                Some(Remark::Reasoning { text }) => text.len(),
                _ => 0,
            };
            for (index, remark) in stored.remarks.iter().enumerate().skip(known.saturating_sub(1)) {
                let from = if index < known { known_reasoning } else { 0 };
                match remark {
                    Remark::Reasoning { text } if text.len() > from => {
                        progress.entries.push(Entry::Remark(index, from..text.len()));
                    }
                    Remark::Tool { .. } if index >= known => progress.entries.push(Entry::Remark(index, 0..0)),
                    _ => {}
                }
            }
            let new_text = progress.record.answer.len()..stored.answer.len();
            progress.entries.extend((!new_text.is_empty()).then_some(Entry::Piece(new_text)));
            progress.entries.extend((progress.record.data.len()..stored.data.len()).map(Entry::Data));
            progress.record = stored;
        });
    }

    fn answer(&self, bytes: usize, write: impl FnOnce(&mut TaskRecord) -> Entry) {
        self.update(|progress| {
            progress.answer_bytes += bytes;
            if progress.answer_bytes > MAX_ANSWER_BYTES {
                return self.stop(StopReason::AnswerTooLong);
            }
            let entry = write(&mut progress.record);
            progress.entries.push(entry);
        });
    }

    fn remark(&self, bytes: usize, write: impl FnOnce(&mut Vec<Remark>) -> Range<usize>) {
        self.update(|progress| {
            progress.remark_bytes += bytes;
            if progress.remark_bytes <= MAX_REMARK_BYTES {
                let new_text = write(&mut progress.record.remarks);
                progress.entries.push(Entry::Remark(progress.record.remarks.len() - 1, new_text));
            }
        });
    }
}

impl Progress {
    /// Whether this turn has nothing more to announce.
    pub fn is_over(&self) -> bool {
        self.record.state != TaskState::Working || self.error.is_some()
    }
}

impl Output for LiveTask {
    fn piece(&self, text: &str) {
        if !text.is_empty() {
            self.answer(text.len(), |record| Entry::Piece(append(&mut record.answer, &storable(text))));
        }
    }

    fn data(&self, data: Value) {
        self.answer(data.to_string().len(), |record| {
            record.data.push(data);
            Entry::Data(record.data.len() - 1)
        });
    }

    fn reasoning(&self, more: &str) {
        if more.is_empty() {
            return;
        }
        self.remark(more.len(), |remarks| {
            if let Some(Remark::Reasoning { text }) = remarks.last_mut() {
                return append(text, more);
            }
            remarks.push(Remark::Reasoning { text: more.into() });
            0..more.len()
        });
    }

    fn tool_used(&self, tool: &str) {
        self.remark(tool.len() + size_of::<Remark>(), |remarks| {
            remarks.push(Remark::Tool { name: tool.into() });
            0..0
        });
    }

    fn usage(&self, usage: Usage) {
        // A provider's absurd count must neither refund a budget nor overflow a total.
        let bounded = |count: i64| count.clamp(0, 1 << 40);
        let (input_tokens, output_tokens) = (bounded(usage.input_tokens), bounded(usage.output_tokens));
        self.progress().spent = Usage { input_tokens, output_tokens, cost: bounded(usage.cost), ..usage };
    }

    fn keep(&self, state: String) {
        self.progress().record.engine_state = Some(storable(&state).into_owned());
    }
}

fn append(text: &mut String, more: &str) -> Range<usize> {
    text.push_str(more);
    text.len() - more.len()..text.len()
}
