//! A team's agents, skills and partners as files.
//!
//! ```text
//! doorplate.yaml
//! agents/depot.yaml        the file's name is the slug, which finds the same agent on every server
//! partners/carrier.yaml
//! skills/returns/SKILL.md
//! ```
//!
//! `stored` makes files of rows, for an export and for comparing. `folder` reads and checks the files of an upload.
//! `apply` has `agents` and `partners` write what differs, through the functions that the cabinet uses, all in one
//! change. `plan` compares the team before and after, and a dry run then drops the change.

mod agents;
mod apply;
mod breaks;
mod differences;
mod export;
mod folder;
mod format;
pub mod layout;
mod partners;
mod plan;
mod renaming;
mod skills;
mod stored;
mod yaml;

pub use apply::apply;
pub use export::export;
