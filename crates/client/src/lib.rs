//! Doorplate as an A2A client: it finds, reads, checks and compares cards, decides which to trust, and calls the
//! agents behind them. The command line and the directory share it.

pub mod call;
pub mod card;
pub mod diff;
pub mod discovery;
pub mod marks;
pub mod select;
pub mod trust;
pub mod verification;
