//! What every floor uses, with no state and no rows.

pub(crate) mod addresses;
mod client_address;
pub(crate) mod edits;
pub mod oauth;
pub(crate) mod paging;
pub(crate) mod rate;
pub(crate) mod retry;
mod settings;
mod sign_on;
pub(crate) mod text;
pub(crate) mod time;
pub mod trace;

pub use client_address::ClientAddress;
pub use settings::{MCP_PATH, OWN_USAGE_PATH, PublicUrl, Settings};
pub use sign_on::{ClientAuth, SignOnSettings};

use crate::{Error, Result};

/// Runs work that takes long enough to hold up other requests on a thread of its own.
pub(crate) async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// Lets other tasks run for as long as that adds to `gathered`, a few times at most. It never waits for a clock, so an idle
/// server loses no time, and a busy one handles more in one go.
pub async fn until_quiet(gathered: impl Fn() -> usize) {
    const MOST_PASSES: usize = 4;
    for _ in 0..MOST_PASSES {
        let before = gathered();
        tokio::task::yield_now().await;
        if gathered() == before {
            break;
        }
    }
}
