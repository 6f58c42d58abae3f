//! The `doorplate` binary: the command line, the management API, MCP and the cabinet, put together with `serving`.

mod api;
#[cfg(feature = "cabinet")]
mod cabinet;
pub mod cli;
mod oauth;
mod own_usage;
mod routes;
mod server;

pub use server::Server;
use serving::{http, observe};
