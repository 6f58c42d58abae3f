//! What others see of an agent: its bindings, its card, and who may read or call it.

pub mod access;
mod agent_snapshot;
pub mod bindings;
pub(crate) mod cache;
mod card_document;
pub mod card_history;
pub mod cards;
pub mod links;
pub mod oauth;
pub mod partners;
mod public_agents;
pub mod push;
pub mod readers;
pub mod settings_files;
mod signed_cards;
pub mod signing;
pub(crate) mod website;

use std::{ops::Deref, sync::Arc, time::Duration};

pub(crate) use agent_snapshot::AgentSnapshot;
pub use signed_cards::SignedCard;

use self::{cache::Caches, readers::Fetches, signed_cards::SignedCardCache};
use crate::catalog::Catalog;

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct Publishing {
    catalog: Catalog,
    caches: Arc<Caches>,
    signed_cards: SignedCardCache,
    fetches: Arc<Fetches>,
}

impl Publishing {
    pub(crate) fn new(catalog: Catalog) -> Self {
        Self { catalog, caches: Arc::default(), signed_cards: SignedCardCache::default(), fetches: Arc::default() }
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.every("forget stale settings", Duration::from_secs(1), self, cache::forget_stale);
        self.jobs.every("store card fetches", Duration::from_secs(1), self, readers::flush);
        self.jobs.once_every("forget readers", Duration::from_secs(3600), self, readers::forget_old);
        self.jobs.once_every("sweep partners' sign-ins", Duration::from_secs(3600), self, partners::sessions::sweep);
        self.jobs.once_every("sweep consents", Duration::from_secs(3600), self, oauth::consents::sweep);
    }
}

impl Deref for Publishing {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}
