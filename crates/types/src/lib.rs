//! What the cabinet and the management API share. Everything here also builds for the browser.

pub mod accounts;
pub mod agents;
pub mod audit;
pub mod cabinet;
pub mod cards;
pub mod channels;
pub mod chat;
pub mod connections;
pub mod conversations;
#[cfg(feature = "server")]
mod database_error;
mod days;
pub mod deliveries;
pub mod directory;
mod error;
mod ids;
pub mod notes;
pub mod overview;
mod page;
pub mod partner_page;
pub mod partners;
mod patch;
pub mod readers;
pub mod review;
pub mod search;
pub mod settings_files;
pub mod signing;
pub mod skill_files;
pub mod skills;
pub mod tasks;
pub mod team;
mod timestamp;
pub mod tokens;
pub mod usage;

pub use days::Period;
pub use error::{Error, ErrorKind, Result};
pub use ids::*;
pub use page::{Page, PageQuery};
pub use raw_json::Json;
pub use timestamp::Timestamp;
