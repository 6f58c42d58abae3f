//! Work on large inputs, away from the threads that serve small calls.

use std::{future::poll_fn, pin::Pin, task::Poll};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::OwnedSemaphorePermit,
    task::block_in_place,
};

use super::Claim;

/// A request is polled a few times, and anybody can send many.
const LARGE_REQUEST: usize = 32 << 10;
/// A turn is polled for each piece of its answer, and a caller has few.
const LARGE_TURN: usize = 512 << 10;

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

    /// Each poll takes its turn with other callers' polls.
    async fn apart_above<Work: Future>(&self, large: usize, mut work: Pin<&mut Work>) -> Work::Output {
        loop {
            let lanes = if self.bytes() > large { Some(Box::pin(self.lanes()).await) } else { None };
            let polled = poll_fn(|context| {
                let mut poll = || work.as_mut().poll(context);
                Poll::Ready(if lanes.is_some() { apart(poll) } else { poll() })
            });
            if let Poll::Ready(output) = polled.await {
                return output;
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
