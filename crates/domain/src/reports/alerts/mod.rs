//! Alerts: what needs a team's attention goes to its [`webhook`], once for as long as the cause lasts.

mod failures;
mod message;
mod raising;
pub mod webhook;

pub use raising::{check, list, send_test};
pub(crate) use webhook::prepare;
