use std::{collections::HashMap, sync::Arc, time::Duration};

use a2a::Task;
use parking_lot::Mutex;
use serde_json::Value;
use types::{
    TaskId,
    tasks::{Remark, TaskState},
};

use super::{
    Refusal,
    live::{Entry, Live, Progress},
    record::Record,
};
use crate::Result;

const MAX_FOLLOWERS: usize = 64;
/// Bounds what a reader that has fallen behind is handed at once.
const ENTRIES_PER_READ: usize = 128;

/// One reader's place in a task.
pub struct Follower {
    live: Arc<Live>,
    place: usize,
    /// The task as this reader first sees it, unless that is its birth.
    joined_at: Option<Box<Task>>,
    _seat: Option<Seat>,
}

pub enum Update<'a> {
    Piece(&'a str),
    /// A JSON part, with its index among the answer's.
    Data(usize, &'a Value),
    Remark(Remark),
    /// The turn has ended, and this is stored.
    Ended(&'a Record),
}

impl Follower {
    /// Sees the task submitted, and then everything.
    pub(super) fn from_start(live: Arc<Live>, seat: Option<Seat>) -> Self {
        Self { live, place: 0, joined_at: None, _seat: seat }
    }

    /// Sees the task as it is, and then the rest.
    pub(super) fn from_now(live: Arc<Live>, seat: Option<Seat>) -> Self {
        let (place, task) = {
            let progress = live.progress();
            (progress.entries.len(), progress.record.task())
        };
        Self { live, place, joined_at: Some(Box::new(task)), _seat: seat }
    }

    /// The task that this reader's updates build on. Ask once.
    pub fn opening(&mut self) -> Task {
        self.joined_at.take().map_or_else(|| self.live.progress().record.submitted(), |task| *task)
    }

    /// Looks at the task as it is now.
    pub fn record<T>(&self, look: impl FnOnce(&Record) -> T) -> T {
        look(&self.live.progress().record)
    }

    /// Hands `visit` updates that are ready, and says whether the last of them was the ending.
    pub fn read(&mut self, with_remarks: bool, mut visit: impl FnMut(Update)) -> Result<bool> {
        let progress = self.live.progress();
        let record = &progress.record;
        for entry in progress.entries[self.place..].iter().take(ENTRIES_PER_READ) {
            self.place += 1;
            match entry {
                Entry::Piece(range) => visit(Update::Piece(&record.answer[range.clone()])),
                Entry::Data(index) => visit(Update::Data(*index, &record.data[*index])),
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

    /// Waits until [`Follower::read`] has something.
    pub async fn changed(&self) {
        self.live.until(|progress| progress.entries.len() > self.place || progress.is_over()).await;
    }

    /// Waits for the end of the turn.
    pub async fn finished<T>(&self, look: impl FnOnce(&Record) -> T) -> Result<T> {
        self.live.until(Progress::is_over).await;
        ending(&self.live.progress()).map(look)
    }
}

fn ending(progress: &Progress) -> Result<&Record> {
    match &progress.trouble {
        Some(trouble) if progress.record.state == TaskState::Working => Err(trouble.clone()),
        _ => Ok(&progress.record),
    }
}

/// How many followers each running task has on this replica, besides the request that began its turn.
#[derive(Clone, Default)]
pub(super) struct Audiences(Arc<Mutex<HashMap<TaskId, usize>>>);

pub(super) struct Seat(Audiences, TaskId);

impl Audiences {
    pub fn seat(&self, task: TaskId) -> Result<Seat, Refusal> {
        let mut audiences = self.0.lock();
        let seated = audiences.entry(task).or_default();
        if *seated == MAX_FOLLOWERS {
            let limit = format!("A task can have {MAX_FOLLOWERS} subscribers at once");
            return Err(Refusal::Limited { limit, wait: Duration::from_secs(1) });
        }
        *seated += 1;
        Ok(Seat(self.clone(), task))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut audiences = self.0.0.lock();
        match audiences.get_mut(&self.1) {
            Some(seated) if *seated > 1 => *seated -= 1,
            _ => drop(audiences.remove(&self.1)),
        }
    }
}
