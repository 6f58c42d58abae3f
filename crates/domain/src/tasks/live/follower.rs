use std::sync::Arc;

use a2a::{ArtifactUpdate, Task};
use types::tasks::{Remark, TaskState};

use super::{LiveTask, Progress, SubscriberPermit, progress::Entry};
use crate::{Result, tasks::record::TaskRecord};

/// Bounds what a reader that has fallen behind is handed at once.
const ENTRIES_PER_READ: usize = 128;

/// One reader's place in a task.
pub struct Follower {
    live: Arc<LiveTask>,
    place: usize,
    /// The task as this reader first sees it, unless it sees it from the start.
    joined_at: Option<Box<Task>>,
    _permit: Option<SubscriberPermit>,
}

pub enum Update<'a> {
    Artifact(ArtifactUpdate),
    Remark(Remark),
    /// The turn has ended, and this is stored.
    Ended(&'a TaskRecord),
}

impl Follower {
    /// Sees the task submitted, and then everything.
    pub(crate) fn from_start(live: Arc<LiveTask>, permit: Option<SubscriberPermit>) -> Self {
        Self { live, place: 0, joined_at: None, _permit: permit }
    }

    /// Sees the task as it is, and then the rest.
    pub(crate) fn from_now(live: Arc<LiveTask>, permit: Option<SubscriberPermit>) -> Self {
        let (place, task) = {
            let progress = live.progress();
            (progress.entries.len(), progress.record.task())
        };
        Self { live, place, joined_at: Some(Box::new(task)), _permit: permit }
    }

    /// The task that this reader's updates build on. Ask once.
    pub fn opening(&mut self) -> Task {
        self.joined_at.take().map_or_else(|| self.live.progress().record.submitted(), |task| *task)
    }

    /// Looks at the task as it is now.
    pub fn record<T>(&self, look: impl FnOnce(&TaskRecord) -> T) -> T {
        look(&self.live.progress().record)
    }

    /// Hands `visit` updates that are ready, and says whether the last of them was the ending.
    pub fn read(&mut self, with_remarks: bool, mut visit: impl FnMut(Update)) -> Result<bool> {
        let progress = self.live.progress();
        let record = &progress.record;
        for entry in progress.entries[self.place..].iter().take(ENTRIES_PER_READ) {
            self.place += 1;
            match entry {
                Entry::Artifact { .. } => progress
                    .artifact_update(self.place - 1)
                    .into_iter()
                    .for_each(|update| visit(Update::Artifact(update))),
                Entry::Remark(..) if !with_remarks => {}
                Entry::Remark(index, range) => visit(Update::Remark(match &record.remarks[*index] {
                    Remark::Reasoning { text } => Remark::Reasoning { text: text[range.clone()].into() },
                    tool => tool.clone(),
                })),
            }
        }
        if self.place < progress.entries.len() || !progress.is_over() {
            return Ok(false);
        }
        visit(Update::Ended(ending(&progress)?));
        Ok(true)
    }

    /// For a reader that shows the task whole each time: looks at it as it is, and passes over the updates so far.
    pub fn read_whole<T>(&mut self, look: impl FnOnce(&TaskRecord) -> T) -> Result<T> {
        let progress = self.live.progress();
        self.place = progress.entries.len();
        ending(&progress).map(look)
    }

    /// About the most text that [`Follower::read`] hands out now.
    pub fn due_bytes(&self) -> usize {
        self.live.progress().answer_text_bytes()
    }

    pub fn has_unread(&self) -> bool {
        self.live.progress().entries.len() > self.place
    }

    /// Waits until [`Follower::read`] has something.
    pub async fn changed(&self) {
        self.live.until(|progress| progress.entries.len() > self.place || progress.is_over()).await;
    }

    /// Waits for the end of the turn.
    pub async fn finished<T>(&self, look: impl FnOnce(&TaskRecord) -> T) -> Result<T> {
        self.live.until(Progress::is_over).await;
        ending(&self.live.progress()).map(look)
    }
}

fn ending(progress: &Progress) -> Result<&TaskRecord> {
    match &progress.error {
        Some(error) if progress.record.state == TaskState::Working => Err(error.clone()),
        _ => Ok(&progress.record),
    }
}
