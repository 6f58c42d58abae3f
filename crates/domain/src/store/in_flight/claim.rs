use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use a2a_client::call::Room;
use bytes::Bytes;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::accounts::{Accounts, Held, Holders, Overdraft, SMALL_BYTES};
use crate::Result;

/// How long a request waits for room before it is refused.
const PATIENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// The bytes that one request and its turn hold. Clones share it, and the last one gives them back.
#[derive(Clone)]
pub struct Claim(pub(super) Arc<ClaimState>);

pub(super) struct ClaimState {
    pub accounts: Arc<Accounts>,
    pub holders: Holders,
    held: Mutex<Held>,
}

impl Claim {
    pub(super) fn new(accounts: Arc<Accounts>, holders: Holders) -> Self {
        Self(Arc::new(ClaimState { accounts, holders, held: Mutex::default() }))
    }

    /// One that counts against nothing else.
    #[cfg(test)]
    pub(crate) fn alone() -> Self {
        let (accounts, holders) =
            (Accounts::new(usize::MAX / 2, 0), Holders::of(uuid::Uuid::now_v7(), types::TeamId::generate()));
        drop(accounts.open(&holders, None));
        Self::new(Arc::new(accounts), holders)
    }

    pub fn bytes(&self) -> usize {
        self.0.held.lock().bytes()
    }

    /// For what the caller can ask for again. It waits a few seconds for room.
    pub async fn add(&self, bytes: usize) -> Result<()> {
        match self.take(bytes, Overdraft::IfOversize) {
            Ok(()) => self.after_taking(bytes).await,
            Err(_) => Box::pin(self.wait(bytes, Overdraft::IfOversize, Some(Instant::now() + PATIENCE))).await?,
        }
        Ok(())
    }

    /// For what is in memory already, and must not wait there.
    pub fn add_at_once(&self, bytes: usize) -> Result<()> {
        self.take(bytes, Overdraft::IfOversize)
    }

    /// For work that cannot be refused. It waits for as long as it takes.
    pub async fn add_when_free(&self, bytes: usize) {
        match self.take(bytes, Overdraft::IfOversize) {
            Ok(()) => self.after_taking(bytes).await,
            Err(_) => drop(Box::pin(self.wait(bytes, Overdraft::Allowed, None)).await),
        }
    }

    pub fn portion(&self) -> Portion {
        Portion { claim: self.clone(), bytes: AtomicUsize::new(0) }
    }

    /// `bytes`, which keep the claim for as long as any part of them is in memory.
    pub fn kept_by(&self, bytes: impl AsRef<[u8]> + Send + 'static) -> Bytes {
        Bytes::from_owner(Keeping(bytes, self.clone()))
    }

    fn take(&self, bytes: usize, overdraft: Overdraft) -> Result<()> {
        self.0.accounts.take(&self.0.holders, &mut self.0.held.lock(), bytes, overdraft)
    }

    /// The work on what was claimed must begin in a new poll, for [`Claim::run`] to move it.
    async fn after_taking(&self, bytes: usize) {
        if bytes > SMALL_BYTES / 2 {
            tokio::task::yield_now().await;
        }
    }

    async fn wait(&self, bytes: usize, overdraft: Overdraft, deadline: Option<Instant>) -> Result<()> {
        loop {
            drop(timeout(LOOK_EVERY, self.0.accounts.freed.notified()).await);
            match self.take(bytes, overdraft) {
                Err(_) if deadline.is_none_or(|deadline| Instant::now() < deadline) => {}
                Err(refusal) => return Err(refusal),
                Ok(()) => break,
            }
        }
        self.after_taking(bytes).await;
        Ok(())
    }
}

impl Drop for ClaimState {
    fn drop(&mut self) {
        let held = self.held.get_mut();
        self.accounts.give_back(&self.holders, held, held.bytes(), true);
    }
}

/// The part of a claim that stands for a buffer which comes and goes. It counts in steps of 64 KiB, so a small one is free.
pub struct Portion {
    claim: Claim,
    bytes: AtomicUsize,
}

impl Portion {
    /// Waits for as long as it takes. One task at a time may call it.
    pub async fn resize(&self, bytes: usize) {
        self.shrink_to(bytes);
        let more = bytes / SMALL_BYTES * SMALL_BYTES - self.bytes.load(Relaxed);
        if more == 0 {
            return;
        }
        let mut overdraft = Overdraft::IfOversize;
        while self.claim.take(more, overdraft).is_err() {
            drop(Box::pin(timeout(LOOK_EVERY, self.claim.0.accounts.freed.notified())).await);
            overdraft = Overdraft::Allowed;
        }
        self.bytes.fetch_add(more, Relaxed);
        self.claim.after_taking(more).await;
    }

    /// As [`Claim::kept_by`]. It shrinks to their size.
    pub fn kept_by(self, bytes: Vec<u8>) -> Bytes {
        self.shrink_to(bytes.len());
        Bytes::from_owner(Keeping(bytes, self))
    }

    pub fn shrink_to(&self, bytes: usize) {
        let kept = bytes / SMALL_BYTES * SMALL_BYTES;
        if let freed @ 1.. = self.bytes.fetch_min(kept, Relaxed).saturating_sub(kept) {
            let ClaimState { accounts, holders, held } = &*self.claim.0;
            accounts.give_back(holders, &mut held.lock(), freed, false);
        }
    }
}

struct Keeping<Buffer, Kept>(Buffer, Kept);

impl<Buffer: AsRef<[u8]>, Kept> AsRef<[u8]> for Keeping<Buffer, Kept> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl Drop for Portion {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

impl Room for Portion {
    fn make_for(&self, bytes: usize) -> BoxFuture<'_, ()> {
        Box::pin(self.resize(bytes))
    }
}
