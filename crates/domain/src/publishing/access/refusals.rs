//! The true causes of refusals, which callers are not told.

use std::{num::NonZeroU32, sync::LazyLock};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use uuid::Uuid;

/// A flood of bad keys must not fill the disk. The metric still counts every refusal.
const LINES: Quota = Quota::per_second(NonZeroU32::new(20).unwrap()).allow_burst(NonZeroU32::new(1_000).unwrap());

/// `subject` is the partner of a key, or the agent of a link, where that is known.
pub(crate) fn log(credential: &'static str, cause: &'static str, subject: Option<Uuid>) {
    static ALLOWANCE: LazyLock<DefaultDirectRateLimiter> = LazyLock::new(|| RateLimiter::direct(LINES));
    metrics::counter!("doorplate_refusals_total", "credential" => credential, "cause" => cause).increment(1);
    if ALLOWANCE.check().is_ok() {
        tracing::info!(credential, cause, subject = subject.map(tracing::field::display), "refused");
    }
}
