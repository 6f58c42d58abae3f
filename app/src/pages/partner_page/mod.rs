//! The partner's own page. Its server functions are under `partner/`, and know no team.

pub mod agents;
pub mod apps;
pub mod consent;
pub mod invitation;
pub mod key;
pub mod sign_in;
pub mod tasks;
pub mod trial;
pub mod usage;
