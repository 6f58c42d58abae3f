//! The listener, the card and the channels: the HTTP code that runs for every caller's request.
//!
//! An `async fn` is compiled in the crate that awaits it. So this crate is fully optimised, while the binary's own,
//! which awaits the far larger rest of `domain`, is not.

mod card;
mod connections;
pub mod door;
pub mod http;
mod listener;
mod long_heads;
mod mcp;
pub mod observe;
mod routes;
mod website;

pub use connections::{Keyed, Presence};
pub use listener::{Listener, Serving};

/// Here, because every allocation passes through code that is compiled with it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
