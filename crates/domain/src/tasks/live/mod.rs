//! A task in memory while someone writes or follows it.

mod follower;
mod progress;
#[cfg(test)]
mod properties;
mod subscribers;

use std::sync::{Arc, OnceLock};

use a2a::{Artifact, ArtifactUpdate, Content, Json, Part, artifacts::ANSWER};
use bytes::Bytes;
pub use follower::{Follower, Update};
use parking_lot::{Mutex, MutexGuard};
use progress::TooLarge;
pub(crate) use progress::{MAX_ANSWER_BYTES, MAX_ARTIFACTS, MAX_UPDATES, Progress, message_size};
pub(crate) use subscribers::{SubscriberCounts, SubscriberPermit};
use tokio::sync::Notify;
use types::tasks::{ModelDetails, Remark};

use crate::{
    Claim,
    engines::{Output, TurnMemory, Usage},
    tasks::{
        files::{Delivery, MAX_TASK_FILE_BYTES, inline_bytes},
        record::{TaskRecord, storable},
    },
};

pub(crate) struct LiveTask {
    progress: Mutex<Progress>,
    changed: Notify,
    milestone: Notify,
    stop: OnceLock<StopReason>,
    stopped: Notify,
    memory: TurnMemory,
    /// What the task held when it came into memory, which its claim covered already.
    bytes_at_start: usize,
    /// Held while its new files are being stored.
    pub storing: Arc<tokio::sync::Mutex<()>>,
}

/// Why a turn is being ended from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StopReason {
    Canceled,
    /// The caller's key was revoked, or its channel closed.
    AccessLost,
    /// The database was away for too long to check the caller again.
    AccessUnknown,
    AnswerTooLong,
    FilesTooLarge,
    Shutdown,
}

impl LiveTask {
    /// Followers start from the end of what `record` holds.
    pub fn new(record: TaskRecord, claim: Claim) -> Self {
        let (changed, milestone, stop, stopped, storing) = Default::default();
        let (progress, memory) = (Progress::new(record), TurnMemory::of(claim));
        let bytes_at_start = progress.held_bytes();
        Self { progress: Mutex::new(progress), changed, milestone, stop, stopped, memory, bytes_at_start, storing }
    }

    /// Followers can replay all that `stored` holds.
    pub fn replaying(stored: TaskRecord, claim: Claim) -> Self {
        let live = Self::new(TaskRecord { artifacts: Vec::new(), remarks: Vec::new(), ..stored.clone() }, claim);
        live.catch_up(stored);
        live
    }

    pub fn claim(&self) -> &Claim {
        &self.memory.claim
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Progress) -> T) -> T {
        let outcome = change(&mut self.progress.lock());
        self.changed.notify_waiters();
        outcome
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

    /// Waits for what a replica that adopts the turn has to know of: the engine's state, or a new artifact.
    pub async fn milestone(&self) {
        self.milestone.notified().await;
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
        self.update(|progress| progress.catch_up(stored));
    }

    /// Once one write has been refused, so are all later ones. The answer would have a gap otherwise.
    fn write(&self, write: impl FnOnce(&mut Progress) -> Result<(), TooLarge>) {
        let is_full = matches!(self.stop_reason(), Some(StopReason::AnswerTooLong | StopReason::FilesTooLarge));
        if !is_full && self.update(write).is_err() {
            self.stop(StopReason::AnswerTooLong);
        }
    }

    fn write_artifact(
        &self,
        mut update: ArtifactUpdate,
        write: fn(&mut Progress, ArtifactUpdate) -> Result<(), TooLarge>,
    ) {
        for part in &mut update.artifact.parts {
            if let Content::Raw(bytes) = &part.content {
                part.content = Content::Url(self.add_file(bytes.clone(), Delivery::Inline));
            }
        }
        let more = inline_bytes(&update.artifact.parts);
        if more > 0 && self.progress().inline_bytes_beside(&update) + more > MAX_TASK_FILE_BYTES {
            self.stop(StopReason::FilesTooLarge);
        }
        self.write(|progress| {
            let known = progress.record.artifacts.len();
            write(progress, update)?;
            if progress.record.artifacts.len() > known {
                self.milestone.notify_one();
            }
            Ok(())
        });
    }

    fn add_file(&self, bytes: Bytes, delivery: Delivery) -> String {
        let files = &mut self.progress().record.files;
        let address = files.add(bytes, delivery);
        if files.total_bytes > MAX_TASK_FILE_BYTES {
            self.stop(StopReason::FilesTooLarge);
        }
        address
    }
}

impl Output for LiveTask {
    fn piece(&self, text: &str) {
        if !text.is_empty() {
            self.write(|progress| {
                let name = progress.record.artifacts.is_empty().then(|| ANSWER.into());
                let artifact = Artifact { name, ..Artifact::new(ANSWER, vec![Part::text(text)]) };
                progress.write_artifact(ArtifactUpdate { artifact, append: true, last_chunk: false })
            });
        }
    }

    fn artifact(&self, update: ArtifactUpdate) {
        self.write_artifact(update, Progress::write_artifact);
    }

    fn artifact_copy(&self, update: ArtifactUpdate) {
        self.write_artifact(update, Progress::write_artifact_copy);
    }

    fn metadata(&self, metadata: Json) {
        self.write(|progress| progress.write_metadata(metadata));
    }

    fn serve_file(&self, bytes: Bytes) -> String {
        self.add_file(bytes, Delivery::Served)
    }

    fn reasoning(&self, more: &str) {
        if more.is_empty() {
            return;
        }
        let write = |remarks: &mut Vec<Remark>| {
            if let Some(Remark::Reasoning { text }) = remarks.last_mut() {
                text.push_str(more);
                return text.len() - more.len()..text.len();
            }
            remarks.push(Remark::Reasoning { text: more.into() });
            0..more.len()
        };
        self.update(|progress| progress.write_remark(more.len(), write));
    }

    fn tool_used(&self, tool: &str) {
        let write = |remarks: &mut Vec<Remark>| {
            remarks.push(Remark::Tool { name: tool.into() });
            0..0
        };
        self.update(|progress| progress.write_remark(tool.len() + size_of::<Remark>(), write));
    }

    fn usage(&self, usage: Usage) {
        // A provider's absurd count must neither refund a budget nor overflow a total.
        let bounded = |count: i64| count.clamp(0, 1 << 40);
        let (input_tokens, output_tokens) = (bounded(usage.input_tokens), bounded(usage.output_tokens));
        self.progress().spent = Usage { input_tokens, output_tokens, cost: bounded(usage.cost), ..usage };
    }

    fn model_details(&self, details: ModelDetails) {
        self.progress().record.model_details = (details != ModelDetails::default()).then(|| Box::new(details));
    }

    fn keep(&self, state: String) {
        self.progress().record.engine_state = Some(storable(&state).into_owned());
        self.milestone.notify_one();
    }

    fn memory(&self) -> &TurnMemory {
        &self.memory
    }

    fn gained_bytes(&self) -> usize {
        self.progress().held_bytes().saturating_sub(self.bytes_at_start)
    }
}
