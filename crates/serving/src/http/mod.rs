//! HTTP plumbing beneath the routes.

mod bearer;
mod body;
mod client_address;
mod download;
pub mod members;
mod min_rate;
mod problem;

pub use bearer::bearer_token;
pub use body::{BodyError, MANAGEMENT_BODY_LIMIT, read_body, read_members_body};
pub(crate) use client_address::client_address;
pub use download::{download, download_file, safe_file_name};
pub(crate) use min_rate::MinRateBody;
pub use problem::Problem;
