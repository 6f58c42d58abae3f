//! Stories told through HTTP, against real servers on SQLite or, with `DOORPLATE_TEST_POSTGRES`, on PostgreSQL.

pub mod harness;

mod access;
mod architecture;
mod billing;
#[cfg(feature = "cabinet")]
mod cabinet;
mod card;
mod channels;
mod deliveries;
mod directory;
mod door;
mod engines;
mod isolation;
mod management;
mod mcp;
mod operations;
mod passing;
mod released;
mod reporting;
mod settings_files;
