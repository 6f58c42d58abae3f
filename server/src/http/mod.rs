//! HTTP plumbing beneath the routes.

mod body;
mod client_address;
mod download;
mod listener;
mod problem;

pub use download::download;
pub use listener::{Listener, Routes, Serving};
pub use problem::Problem;
