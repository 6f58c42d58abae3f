//! A team's counterparties: other people's agents, known by their cards.
//!
//! The rules of trust are `a2a_client::trust`'s. Here each reading of a card is judged against the stored pin (`assessment`),
//! whatever that changes is stored (`tracker`), and a call goes only where the stored row then says (`call`).

mod abilities;
mod access;
mod assessment;
mod by_address;
pub(crate) mod call;
mod duplicates;
mod edit;
pub(crate) mod fronting;
mod oauth;
mod read;
mod search;
pub(crate) mod tracker;
mod trial;
mod waiting;

use std::{collections::HashMap, sync::Arc};

pub(crate) use by_address::Callable;
pub use edit::{approve, check, create, delete, update};
use parking_lot::Mutex;
pub use read::{get, history, list};
pub use search::search;
pub use trial::try_it;
use types::TeamId;
pub use waiting::waiting;

/// What a replica keeps in memory of all teams' directories.
#[derive(Clone, Default)]
pub(crate) struct DirectoryCaches {
    trackers: tracker::CardTrackers,
    indexes: search::DirectoryIndexes,
    schema_checks: Arc<Mutex<HashMap<TeamId, Arc<tokio::sync::Mutex<()>>>>>,
}
