//! What stands behind the door.

mod contract;
mod lookup;
mod memory;
mod model;
mod runtime;
mod tools;
mod upstream;

use std::ops::Deref;

pub use contract::RequestExtras;
pub(crate) use contract::{
    Budget, CallSize, Caller, Ending, Engine, Exchange, FILE_SCHEME, Failure, Output, Start, TurnInput, TurnSetting,
    Usage,
};
pub(crate) use memory::TurnMemory;
pub(crate) use runtime::AgentRuntime;
use tokio_util::sync::CancellationToken;
pub(crate) use tools::Tools;
pub(crate) use upstream::abandon;

use self::contract::search_query;
use crate::publishing::Publishing;

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct Engines {
    publishing: Publishing,
    /// Cancelled when this replica leaves its turns to others.
    pub(crate) handing_over: CancellationToken,
}

impl Engines {
    pub(crate) fn new(publishing: Publishing) -> Self {
        Self { publishing, handing_over: CancellationToken::new() }
    }
}

impl Deref for Engines {
    type Target = Publishing;

    fn deref(&self) -> &Publishing {
        &self.publishing
    }
}
