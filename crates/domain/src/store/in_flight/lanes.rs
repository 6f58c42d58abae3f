//! Work on large inputs, away from the threads that serve small calls.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::atomic::Ordering::Relaxed,
    task::Poll,
    time::{Duration, Instant},
};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::OwnedSemaphorePermit,
    task::block_in_place,
};

use super::Claim;
use crate::Result;

/// A request is polled a few times, and anybody can send many.
const LARGE_REQUEST: usize = 32 << 10;
/// A turn is polled for each piece of its answer, and a caller has few.
const LARGE_TURN: usize = 512 << 10;
/// After a poll that took longer, the next is taken for large too, whatever its bytes.
const SLOW_POLL: Duration = Duration::from_millis(1);
/// A member's request that takes longer is mostly waiting for something, and lets the next one begin.
const MEMBERS_TURN: Duration = Duration::from_millis(250);

/// These must not be nested, since the inner one would wait for the lane of the outer. Nor should the work hold a connection to
/// the database while it waits.
impl Claim {
    pub fn run<Work: Future>(&self, work: Pin<&mut Work>) -> impl Future<Output = Work::Output> {
        self.apart_above(LARGE_REQUEST, work)
    }

    pub fn run_turn<Work: Future>(&self, work: Pin<&mut Work>) -> impl Future<Output = Work::Output> {
        self.apart_above(LARGE_TURN, work)
    }

    /// For one step that handles so many `bytes`.
    pub async fn work_on<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> T {
        if bytes <= LARGE_REQUEST {
            return work();
        }
        let _lanes = Box::pin(self.lanes()).await;
        apart(work)
    }

    /// What a member's request reads and replies is not known beforehand, so a team's take turns, and none begins while
    /// the member's share is full. The turn lasts until `answered`.
    pub(crate) async fn wait_for_members_turn(
        &self,
        answered: impl Future<Output = ()> + Send + 'static,
    ) -> Result<()> {
        let turn = self.0.accounts.members_turns(&self.0.holders).acquire_owned().await;
        tokio::spawn(async move {
            drop(tokio::time::timeout(MEMBERS_TURN, answered).await);
            drop(turn);
        });
        self.add(1).await
    }

    /// Each poll takes its turn with other callers' polls.
    async fn apart_above<Work: Future>(&self, large: usize, mut work: Pin<&mut Work>) -> Work::Output {
        let mut was_slow = false;
        loop {
            let is_large = self.bytes() > large && !self.0.is_gathering.load(Relaxed);
            let lanes = if is_large || was_slow { Some(Box::pin(self.lanes()).await) } else { None };
            let polled = poll_fn(|context| {
                let mut timed_poll = || (Instant::now(), work.as_mut().poll(context));
                Poll::Ready(if lanes.is_some() { apart(timed_poll) } else { timed_poll() })
            });
            match polled.await {
                (_, Poll::Ready(output)) => return output,
                (began, Poll::Pending) => was_slow = began.elapsed() > SLOW_POLL,
            }
            drop(lanes);
            futures::pending!();
        }
    }

    async fn lanes(&self) -> Vec<OwnedSemaphorePermit> {
        let mut permits = Vec::new();
        for lane in self.0.accounts.lanes(&self.0.holders) {
            permits.extend(lane.acquire_owned().await);
        }
        permits
    }
}

/// Hands this thread's other tasks to another thread first. A runtime of one thread has none to hand them to.
fn apart<T>(work: impl FnOnce() -> T) -> T {
    if Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread { block_in_place(work) } else { work() }
}
