//! A sign-in that is under way. It is sealed into a cookie, so only the browser that began it can finish it, any
//! replica can, and a stranger who begins one makes the server store nothing.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Serialize, de::DeserializeOwned};
use types::Timestamp;
use uuid::Uuid;

use crate::{Error, Result, store::Store};

pub const LIFETIME: Duration = Duration::from_secs(15 * 60);

pub(super) trait Pending: Serialize + DeserializeOwned {
    /// Keeps one kind from being read as another.
    const KIND: [u8; 16];

    fn seal(&self, app: &Store) -> Result<String> {
        let json = serde_json::to_vec(&(Timestamp::now() + LIFETIME, self)).map_err(Error::internal)?;
        Ok(BASE64_URL_SAFE_NO_PAD.encode(app.vault.seal(Uuid::from_bytes(Self::KIND), &json)?))
    }

    /// None if it is forged, expired or of another kind.
    fn open(app: &Store, cookie: &str) -> Option<Self> {
        let json = app.vault.decrypt(Uuid::from_bytes(Self::KIND), &BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?)?;
        let (expires_at, pending): (Timestamp, Self) = serde_json::from_slice(&json).ok()?;
        (expires_at > Timestamp::now()).then_some(pending)
    }
}
