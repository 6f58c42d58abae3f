//! Writing and reading the rows of tasks.

mod ledger;
pub(crate) mod loader;
pub(crate) mod scan;
pub(crate) mod writer;

pub(crate) use ledger::Charge;
