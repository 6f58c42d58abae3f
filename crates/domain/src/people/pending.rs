//! A sign-in that is under way. It is sealed into a cookie, so only the browser that began it can finish it, any
//! replica can, and a stranger who begins one makes the server store nothing.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use types::Timestamp;

use crate::{
    Result,
    store::{Store, secrets::Sealed},
};

pub const LIFETIME: Duration = Duration::from_secs(15 * 60);

pub(super) trait Pending: Serialize + DeserializeOwned {
    /// As [`Sealed::PREFIX`].
    const PREFIX: &str;

    fn seal(self, app: &Store) -> Result<String> {
        Expiring(Timestamp::now() + LIFETIME, self).seal(&app.vault)
    }

    /// None if it is forged, expired or of another kind.
    fn open(app: &Store, cookie: &str) -> Option<Self> {
        let Expiring(expires_at, pending) = Expiring::<Self>::open(&app.vault, cookie)?;
        (expires_at > Timestamp::now()).then_some(pending)
    }
}

#[derive(Serialize, Deserialize)]
struct Expiring<T>(Timestamp, T);

impl<T: Pending> Sealed for Expiring<T> {
    const PREFIX: &str = T::PREFIX;
}
