//! The signatures that a card carries.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL};
use serde::Serialize;
use serde_json::Value;

use super::read_json;

/// The most signatures checked on one card.
pub const MAX_SIGNATURES: usize = 32;

/// One of a card's `signatures`, as yet unchecked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Signature {
    pub algorithm: Option<String>,
    pub key_id: Option<String>,
    /// Where the signer says that its keys are.
    pub key_set_url: Option<String>,
    #[serde(skip)]
    pub(crate) header: Value,
    #[serde(skip)]
    pub(crate) protected: String,
    #[serde(skip)]
    pub(crate) signature: Vec<u8>,
}

impl Signature {
    pub(crate) fn read(entry: &Value) -> Self {
        let protected = entry["protected"].as_str().unwrap_or_default();
        let header = decode_base64url(protected).and_then(|json| read_json(&json).ok()).unwrap_or_default();
        let text = |name: &str| header[name].as_str().map(|text| text.replace('\0', "\u{fffd}"));
        Self {
            algorithm: text("alg"),
            key_id: text("kid"),
            key_set_url: text("jku"),
            protected: protected.to_owned(),
            signature: entry["signature"].as_str().and_then(decode_base64url).unwrap_or_default(),
            header,
        }
    }

    /// Why no key could ever verify this entry.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        if !self.header.is_object() {
            Some("protected is not a JSON object in base64url")
        } else if self.algorithm.as_deref().is_none_or(|algorithm| algorithm == "none") {
            Some("its header names no algorithm")
        } else if self.signature.is_empty() {
            Some("signature is empty or not base64url")
        } else if self.header.get("crit").is_some() {
            Some("its header demands extensions (crit)")
        } else {
            None
        }
    }
}

pub(crate) fn decode_base64url(base64url: &str) -> Option<Vec<u8>> {
    BASE64URL.decode(base64url.trim_end_matches('=')).ok()
}
