//! Running the server: replicas, stops and crashes, faults of the database, backups and logs.

mod database_faults;
mod metrics;
mod process;
mod replicas;
#[cfg(feature = "cabinet")]
mod secrets;
mod stopping;
mod transfer;
