//! Running the server: replicas, stops and crashes, faults of the database, backups and logs.

mod database_faults;
mod process;
mod replicas;
mod stopping;
mod transfer;
