//! What stands behind the door.

mod contract;
mod libraries;
mod lookup;
mod model;
mod runtime;
mod tools;
mod upstream;

use std::{ops::Deref, sync::Arc};

pub(crate) use contract::{Ending, Engine, Exchange, Failure, HISTORY_BUDGET, Output, TurnInput, Usage};
pub(crate) use runtime::AgentRuntime;
pub(crate) use tools::Tools;

use self::{libraries::Libraries, runtime::Runtimes};
use crate::{publishing::Publishing, store::cache::PerGeneration};

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct Engines {
    publishing: Publishing,
    libraries: Libraries,
    runtimes: Arc<PerGeneration<Runtimes>>,
}

impl Engines {
    pub(crate) fn new(publishing: Publishing) -> Self {
        Self { publishing, libraries: Libraries::default(), runtimes: Arc::default() }
    }
}

impl Deref for Engines {
    type Target = Publishing;

    fn deref(&self) -> &Publishing {
        &self.publishing
    }
}
