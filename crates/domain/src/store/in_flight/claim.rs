use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use a2a_client::call::Room;
use bytes::Bytes;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::{
    SMALL_BYTES,
    accounts::{Accounts, Held, Holders, Overdraft},
};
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
    kept: Mutex<Vec<Box<dyn Send>>>,
    /// Whether its work is, for now, only to gather the bytes of a large reply.
    pub is_gathering: AtomicBool,
}

impl Claim {
    pub(super) fn new(accounts: Arc<Accounts>, holders: Holders) -> Self {
        let (held, kept, is_gathering) = Default::default();
        Self(Arc::new(ClaimState { accounts, holders, held, kept, is_gathering }))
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

    /// For what is in memory already, and cannot be given up.
    pub fn add_anyway(&self, bytes: usize) {
        drop(self.take(bytes, Overdraft::Anyway));
    }

    /// For what has been freed, and is part of no [`Portion`].
    pub fn give_back(&self, bytes: usize) {
        let ClaimState { accounts, holders, held, .. } = &*self.0;
        accounts.give_back(holders, &mut held.lock(), bytes, false);
    }

    /// Drops `value` with the claim.
    pub fn keep(&self, value: impl Send + 'static) {
        self.0.kept.lock().push(Box::new(value));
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
        if !self.claim.0.is_gathering.load(Relaxed) {
            self.claim.after_taking(more).await;
        }
    }

    /// As [`Claim::kept_by`]. It shrinks to their size.
    pub fn kept_by(self, bytes: Vec<u8>) -> Bytes {
        self.shrink_to(bytes.len());
        Bytes::from_owner(Keeping(bytes, self))
    }

    pub fn shrink_to(&self, bytes: usize) {
        let kept = bytes / SMALL_BYTES * SMALL_BYTES;
        if let freed @ 1.. = self.bytes.fetch_min(kept, Relaxed).saturating_sub(kept) {
            self.claim.give_back(freed);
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
        self.claim.0.is_gathering.store(bytes > SMALL_BYTES, Relaxed);
        Box::pin(self.resize(bytes))
    }

    fn before_parsing(&self, bytes: usize) -> BoxFuture<'_, ()> {
        self.claim.0.is_gathering.store(false, Relaxed);
        Box::pin(self.claim.after_taking(bytes))
    }
}
