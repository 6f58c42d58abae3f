//! Signing a card once, however often it is read and whatever else changes.

use std::sync::{Arc, OnceLock};

use a2a::signature::{self, SigningKey};
use bytes::Bytes;
use moka::sync::Cache;
use serde_json::Value;
use sha2::{Digest, Sha256};
use types::Timestamp;

use crate::{App, profile::Profile, readers::Version, signing::Keyring};

const KEPT_BYTES: u64 = 32 << 20;

/// A card as every reader gets it.
pub struct Card {
    pub(crate) version: Version,
    /// Weak, because signatures differ between replicas: `W/"<version>-<digest of the key ids>"`.
    pub etag: Bytes,
    pub body: Bytes,
}

/// Signed cards by ETag. It outlives generations, most of which leave a given card as it was.
pub(crate) struct Press(Cache<String, Arc<Card>>);

impl Default for Press {
    fn default() -> Self {
        let size = |_: &String, card: &Arc<Card>| u32::try_from(card.body.len()).unwrap_or(u32::MAX);
        Self(Cache::builder().weigher(size).max_capacity(KEPT_BYTES).build())
    }
}

impl Press {
    fn card(&self, mut document: Value, keys: &[SigningKey]) -> Arc<Card> {
        let version = Version::leading(super::version_of(&document).as_bytes()).expect("a version is 16 hex digits");
        let key_ids = keys.iter().fold(Sha256::new(), |digest, key| digest.chain_update(key.kid())).finalize();
        let etag = format!("W/\"{version}-{}\"", hex::encode(&key_ids[..6]));
        self.0.get_with_by_ref(&etag, || {
            document["signatures"] = signature::sign(&document, keys).into();
            Arc::new(Card { version, etag: etag.clone().into(), body: document.to_string().into() })
        })
    }
}

/// A profile's card by the number of keys that still sign: each overlap that ends makes another edition of it.
pub(crate) struct Editions {
    pub keyring: Arc<Keyring>,
    by_signers: Vec<OnceLock<Arc<Card>>>,
}

impl Editions {
    pub fn new(keyring: Arc<Keyring>) -> Self {
        Self { by_signers: vec![OnceLock::new(); keyring.size() + 1], keyring }
    }
}

impl Profile {
    pub(crate) fn card(&self, app: &App, now: Timestamp) -> &Arc<Card> {
        let signers = || self.editions.keyring.signing_at(now);
        self.editions.by_signers[signers().count()].get_or_init(|| {
            let keys: Vec<SigningKey> = signers().map(|held| held.key.clone()).collect();
            let (origin, followed) = (&app.settings.public_url, self.followed_skills.clone());
            app.press.card(super::document(origin, &self.agent, &self.door, &self.skills, followed), &keys)
        })
    }
}
