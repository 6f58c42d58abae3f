//! Push notifications. A task's [`configs`] say where they go, and the write that ends a turn queues them.

mod configs;
mod notification;

pub use configs::{accept_with_message, answer};
pub(crate) use configs::{forget_old, save};
pub(crate) use notification::prepare;
