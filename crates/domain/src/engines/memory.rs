//! What a turn adds to its claim while it runs.

use std::sync::Arc;

use crate::{Claim, Portion};

/// It lasts for as long as anybody holds the task in memory.
pub struct TurnMemory {
    pub claim: Claim,
    /// The reply or event that is being read.
    pub reading: Arc<Portion>,
    /// What the task has gained in this turn.
    gained: Portion,
}

impl TurnMemory {
    pub fn of(claim: Claim) -> Self {
        Self { reading: Arc::new(claim.portion()), gained: claim.portion(), claim }
    }

    /// For when what was read has been dealt with. Waiting here keeps the agent from sending more.
    pub async fn settle(&self, gained_bytes: usize) {
        self.reading.shrink_to(0);
        self.gained.resize(gained_bytes).await;
    }
}
