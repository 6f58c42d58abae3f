//! What a team keeps: agents, skills, notes, connections to models, and its directory of counterparties.

pub mod agents;
pub mod connections;
pub mod departures;
pub mod directory;
pub(crate) mod door;
pub(crate) mod indexes;
pub mod notes;
pub mod search_model;
pub mod setup;
pub mod skill_files;
pub mod skills;
pub(crate) mod slug;

use std::{ops::Deref, sync::Arc, time::Duration};

use outbound::Policy;
use tokio::sync::Semaphore;

use self::{
    directory::{DirectoryCaches, tracker},
    indexes::{SkillIndexes, embedding},
    search_model::SearchModel,
};
use crate::people::People;

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct Catalog {
    people: People,
    /// The outbound rule, with the HTTP clients that keep to it.
    pub(crate) outbound: Policy,
    /// A permit for each upload that may be converted at once.
    conversions: Arc<Semaphore>,
    directories: DirectoryCaches,
    indexes: Arc<SkillIndexes>,
    search_model: Arc<SearchModel>,
}

impl Catalog {
    pub(crate) fn new(people: People) -> Self {
        let outbound = people.settings.outbound_policy();
        let conversions = Arc::new(Semaphore::new(skill_files::CONVERSIONS_AT_ONCE));
        let search_model = Arc::new(SearchModel::new(people.settings.search_model.clone()));
        let indexes = Arc::new(SkillIndexes::new());
        Self { people, outbound, conversions, directories: DirectoryCaches::default(), indexes, search_model }
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.once_every("check counterparties", tracker::ROUND, self, tracker::revalidate);
        self.jobs.once_every("drop old uploads", skill_files::uploads::SWEEP, self, skill_files::uploads::sweep);
        self.jobs.every("index skills", embedding::PAUSE, self, embedding::catch_up);
        self.jobs.every("drop unused indexes", Duration::from_secs(20), &self.indexes, |indexes| async move {
            indexes.sweep();
            Ok(())
        });
    }
}

impl Deref for Catalog {
    type Target = People;

    fn deref(&self) -> &People {
        &self.people
    }
}
