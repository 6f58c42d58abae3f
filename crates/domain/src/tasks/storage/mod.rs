//! Writing and reading the rows of tasks.

pub(crate) mod file_rows;
mod ledger;
pub(crate) mod loader;
pub(crate) mod push_rows;
pub(crate) mod reservations;
pub(crate) mod scan;
pub(crate) mod uploads;
pub(crate) mod writer;

pub(crate) use ledger::Charge;
