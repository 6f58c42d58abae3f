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
