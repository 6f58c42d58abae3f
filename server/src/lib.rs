//! The `doorplate` binary: the command line, and the HTTP server in front of `domain`.

mod api;
#[cfg(feature = "cabinet")]
mod cabinet;
mod card;
pub mod cli;
mod door;
mod http;
mod observe;
mod routes;
mod server;

pub use server::Server;
