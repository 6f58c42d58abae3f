//! HTTP plumbing beneath the routes.

mod bearer;
mod body;
mod client_address;
mod download;
mod listener;
mod min_rate;
mod problem;

pub use bearer::bearer_token;
pub use body::{BodyError, MANAGEMENT_BODY_LIMIT, read_body};
pub use download::{download, download_file, safe_file_name};
pub use listener::{Listener, Routes, Serving};
pub use problem::Problem;
