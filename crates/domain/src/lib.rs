//! Doorplate's rules, in floors. Each imports only from those below it:
//!
//! `app`, `reports`, `tasks`, `engines`, `publishing`, `catalog`, `people`, `store`, `base`.
//!
//! A transport checks a credential, which yields a `Member`, `Partner` or `LinkHolder`, and passes that to one function
//! here. A function takes the state of its own floor, to which [`App`] dereferences. Rows and queries are private.

mod app;
pub mod base;
pub mod catalog;
mod engines;
pub mod people;
pub mod publishing;
pub mod reports;
pub mod store;
pub mod tasks;

pub use app::{App, open_postgres, open_sqlite};
pub use store::in_flight::{Claim, Portion, SMALL_BYTES};
pub use types::{Error, ErrorKind, Result};
