//! Signing a card once, however often it is read and whatever else changes.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use a2a::signature::{self, SigningKey};
use bytes::Bytes;
use moka::sync::Cache;
use serde_json::Value;
use sha2::{Digest, Sha256};
use types::Timestamp;

use super::card_document;
use crate::publishing::signing::Keyring;

const KEPT_BYTES: u64 = 32 << 20;

/// A card as every reader gets it.
pub struct SignedCard {
    pub(crate) version: Version,
    /// Weak, because signatures differ between replicas: `W/"<version>-<digest of the key ids>"`.
    pub etag: Bytes,
    pub body: Bytes,
}

/// A card's `version`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Version(pub(super) u64);

impl Version {
    pub fn leading(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text.get(..16)?, &mut bytes).ok()?;
        Some(Self(u64::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Signed cards by ETag. It outlives generations, most of which leave a given card as it was.
#[derive(Clone)]
pub(crate) struct SignedCardCache(Cache<String, Arc<SignedCard>>);

impl Default for SignedCardCache {
    fn default() -> Self {
        let size = |_: &String, card: &Arc<SignedCard>| u32::try_from(card.body.len()).unwrap_or(u32::MAX);
        Self(Cache::builder().weigher(size).max_capacity(KEPT_BYTES).build())
    }
}

impl SignedCardCache {
    fn card(&self, mut document: Value, keys: &[SigningKey]) -> Arc<SignedCard> {
        let version =
            Version::leading(card_document::version_of(&document).as_bytes()).expect("a version is 16 hex digits");
        let key_ids = keys.iter().fold(Sha256::new(), |digest, key| digest.chain_update(key.kid())).finalize();
        let etag = format!("W/\"{version}-{}\"", hex::encode(&key_ids[..6]));
        self.0.get_with_by_ref(&etag, || {
            document["signatures"] = signature::sign(&document, keys).into();
            Arc::new(SignedCard { version, etag: etag.clone().into(), body: document.to_string().into() })
        })
    }
}

/// One card for each number of keys that may be signing, since a rotation's overlap ends without any change.
pub(crate) struct SignedVariants {
    pub keyring: Arc<Keyring>,
    by_signers: Vec<OnceLock<Arc<SignedCard>>>,
}

impl SignedVariants {
    pub fn new(keyring: Arc<Keyring>) -> Self {
        Self { by_signers: vec![OnceLock::new(); keyring.size() + 1], keyring }
    }

    /// The card as signed at `now`. `document` is called only if that variant has not been made yet.
    pub fn at(&self, now: Timestamp, cache: &SignedCardCache, document: impl FnOnce() -> Value) -> &Arc<SignedCard> {
        let signers = || self.keyring.signing_at(now);
        self.by_signers[signers().count()]
            .get_or_init(|| cache.card(document(), &Vec::from_iter(signers().map(|held| held.key.clone()))))
    }
}
