//! Accounts, their sign-ins and tokens, and the teams that they are in.

pub mod accounts;
pub mod audit;
pub mod authenticator;
pub mod invitations;
mod member;
pub mod members;
pub mod operator;
pub mod pending;
pub mod revocation;
pub mod sessions;
pub mod sign_on;
pub mod teams;
pub mod tokens;
pub mod versions;

use std::{ops::Deref, sync::Arc, time::Duration};

pub use member::Member;

use self::{accounts::throttle::SignInThrottle, sign_on::Provider};
use crate::store::Store;

/// The state of this floor, and through `Deref` of those below. Clones share it.
#[derive(Clone)]
pub struct People {
    store: Store,
    throttle: SignInThrottle,
    provider: Option<Arc<Provider>>,
}

impl People {
    pub(crate) fn new(store: Store) -> Self {
        Self { provider: Provider::of(&store.settings).map(Arc::new), store, throttle: SignInThrottle::default() }
    }

    pub(crate) fn start_jobs(&self) {
        self.jobs.once_every("sweep sign-ins", Duration::from_secs(3600), self, sessions::sweep);
    }
}

impl Deref for People {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}
