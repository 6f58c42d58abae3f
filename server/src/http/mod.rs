//! HTTP plumbing beneath the routes.

mod body;
mod client_address;
mod listener;
mod problem;

pub use listener::{Listener, Serving};
pub use problem::Problem;
