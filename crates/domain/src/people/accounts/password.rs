//! Passwords, hashed with Argon2id away from the threads that serve requests.

use std::time::Duration;

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use tokio::sync::{Semaphore, SemaphorePermit};
use types::accounts::SHORTEST_PASSWORD as SHORTEST;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, ErrorKind, Result};

const LONGEST: usize = 1024;

/// A hash takes 19 MiB and a core, and the door must keep running meanwhile.
static HASHING: Semaphore = Semaphore::const_new(2);
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct HashedPassword(pub(super) String);

impl HashedPassword {
    /// No password matches it.
    pub(crate) const NONE: Self = Self(String::new());

    /// Checks that a new password is of a fit length, and hashes it.
    pub async fn new(field: &str, password: &str) -> Result<Self> {
        if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
            return Err(Error::invalid(field, format!("A password has {SHORTEST} to {LONGEST} characters.")));
        }
        let hash = in_hashing_slot(password, |password| Argon2::default().hash_password(password)).await?;
        Ok(Self(hash.map_err(Error::internal)?.to_string()))
    }
}

/// Without a stored hash it does the same work, so that timing does not tell which emails have an account.
pub async fn verify(password: &str, stored: Option<&str>) -> Result<bool> {
    if password.chars().nth(LONGEST).is_some() {
        return Ok(false);
    }
    let stored = stored.and_then(|stored| PasswordHash::new(stored).ok());
    in_hashing_slot(password, move |password| match stored {
        Some(stored) => Argon2::default().verify_password(password, &stored).is_ok(),
        None => {
            drop(std::hint::black_box(Argon2::default().hash_password(password)));
            false
        }
    })
    .await
}

pub(super) async fn wait_for_slot(slots: &Semaphore) -> Result<SemaphorePermit<'_>> {
    let slot = tokio::time::timeout(PATIENCE, slots.acquire()).await.ok().and_then(Result::ok);
    slot.ok_or_else(|| Error::new(ErrorKind::Throttled, "Too many people are signing in. Try again shortly."))
}

async fn in_hashing_slot<T: Send + 'static>(
    password: &str,
    work: impl FnOnce(&[u8]) -> T + Send + 'static,
) -> Result<T> {
    let slot = wait_for_slot(&HASHING).await?;
    // Keyboards differ in how they compose an accented letter.
    let password: String = password.nfkc().collect();
    let hashing = tokio::task::spawn_blocking(move || {
        let _slot = slot;
        work(password.as_bytes())
    });
    hashing.await.map_err(Error::internal)
}
