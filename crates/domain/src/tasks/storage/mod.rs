//! Writing and reading the rows of tasks.

mod commit;
pub(crate) mod file_rows;
mod ledger;
pub(crate) mod loader;
pub(crate) mod push_rows;
pub(crate) mod reservations;
pub(crate) mod scan;
mod task_rows;
pub(crate) mod threads;
pub(crate) mod uploads;
mod write;
pub(crate) mod writer;

pub(crate) use ledger::Charge;
