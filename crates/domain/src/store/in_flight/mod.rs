//! The bytes that requests and turns hold in memory, as a budget for each caller, each team and the process.
//!
//! Each request has a [`Claim`], and adds to it before it reads a body, a stored task or an agent's reply. The claim lasts
//! until the reply is sent and the turn has ended. A caller can fill only its own share, and a team only its own. Should
//! several teams fill the whole budget, small calls and teams that hold little may still pass it.

mod accounts;
mod claim;
mod lanes;

use std::sync::Arc;

use accounts::{Accounts, Holders};
pub use claim::{Claim, Portion};
use types::TeamId;
use uuid::Uuid;

use crate::{Result, base::Settings};

/// A request, a reply or a row of up to this size is no burden. A connection's own buffer holds as much.
pub const SMALL_BYTES: usize = 64 << 10;

pub(crate) struct InFlight(Arc<Accounts>);

impl InFlight {
    pub(super) fn new(settings: &Settings) -> Self {
        Self(Arc::new(Accounts::new(settings.in_flight_bytes, settings.max_connections)))
    }

    /// For a request of a caller that may have `most_open` at once.
    pub fn open_within(&self, caller: Uuid, team: TeamId, most_open: usize) -> Result<Claim> {
        let holders = Holders::of(caller, team);
        self.0.open(&holders, Some(most_open))?;
        Ok(Claim::new(self.0.clone(), holders))
    }

    /// As [`Self::open_within`], for callers without a key. They leave half of the team's requests to its partners.
    pub fn open_for_visitors(&self, caller: Uuid, team: TeamId, most_open: usize) -> Result<Claim> {
        let holders = Holders::of(caller, team);
        self.0.open_for_visitors(&holders, most_open)?;
        Ok(Claim::new(self.0.clone(), holders))
    }

    /// For a member, and for work that was admitted elsewhere.
    pub fn open(&self, caller: Uuid, team: TeamId) -> Claim {
        let holders = Holders::of(caller, team);
        drop(self.0.open(&holders, None));
        Claim::new(self.0.clone(), holders)
    }

    /// What all claims hold together.
    pub fn bytes(&self) -> usize {
        self.0.total_bytes()
    }
}
