//! What must be delivered is a row, written in the commit that causes it.
//!
//! Any replica takes a due row under a lease ([`queue`]), asks a higher floor for its request, and sends that
//! ([`sending`]). A replica that dies leaves its lease to run out, so a receiver gets each delivery at least once.

mod history;
mod queue;
mod sending;

pub(crate) use history::{forget_old, page, view};
pub(crate) use queue::{Receiver, add, has_waiting, hasten, new, redirect};
pub(crate) use sending::{NotSent, post, start};
