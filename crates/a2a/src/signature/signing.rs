//! Signing our own cards.

use std::{fmt, sync::Arc};

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::form::{Form, canonical};

#[derive(Debug, thiserror::Error)]
#[error("the bytes are not a P-256 private key in PKCS#8")]
pub struct BadKey;

/// A private ES256 key. Cheap to clone.
#[derive(Clone)]
pub struct SigningKey {
    pair: Arc<EcdsaKeyPair>,
    kid: String,
}

impl SigningKey {
    pub fn generate() -> Self {
        Self::new(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).expect("the system has a random source"))
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self, BadKey> {
        EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der).map(Self::new).map_err(|_| BadKey)
    }

    fn new(pair: EcdsaKeyPair) -> Self {
        let kid = thumbprint(&bare_jwk(&pair));
        Self { pair: Arc::new(pair), kid }
    }

    /// The private key, unencrypted.
    pub fn to_pkcs8(&self) -> Vec<u8> {
        self.pair.to_pkcs8v1().expect("a valid key can be encoded").as_ref().to_vec()
    }

    /// The key's RFC 7638 thumbprint, which is both its id and the fingerprint that a reader pins.
    pub fn kid(&self) -> &str {
        &self.kid
    }

    pub fn public_jwk(&self) -> Value {
        let mut jwk = bare_jwk(&self.pair);
        jwk["kid"] = self.kid().into();
        jwk["alg"] = "ES256".into();
        jwk["use"] = "sig".into();
        jwk
    }

    fn entry(&self, payload: &str) -> Value {
        let protected = BASE64URL.encode(json!({"alg": "ES256", "typ": "JOSE", "kid": self.kid}).to_string());
        let input = format!("{protected}.{}", BASE64URL.encode(payload));
        let signature = self.pair.sign(&SystemRandom::new(), input.as_bytes()).expect("a valid key can sign");
        json!({"protected": protected, "signature": BASE64URL.encode(signature)})
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("SigningKey").field("kid", &self.kid).finish_non_exhaustive()
    }
}

fn bare_jwk(pair: &EcdsaKeyPair) -> Value {
    // An uncompressed point: one tag byte, then both coordinates.
    let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
    json!({"kty": "EC", "crv": "P-256", "x": BASE64URL.encode(x), "y": BASE64URL.encode(y)})
}

/// The card's `signatures`: each key signs each distinct payload that some verifier derives from the card.
///
/// Verifiers accept a card if any entry holds, and some log each one that does not, so the commonest form leads.
pub fn sign(card: &Value, keys: &[SigningKey]) -> Vec<Value> {
    let mut payloads = Vec::new();
    for form in [Form::Sdk10, Form::Sdk03, Form::Specification, Form::Sdk10Ascii] {
        // A 0.3 SDK cannot read a card that has no address.
        if form == Form::Sdk03 && card.get("url").is_none() {
            continue;
        }
        let payload = form.payload(card);
        if !payloads.contains(&payload) {
            payloads.push(payload);
        }
    }
    payloads.iter().flat_map(|payload| keys.iter().map(|key| key.entry(payload))).collect()
}

/// The RFC 7638 thumbprint of a JWK that has only its required members.
pub fn thumbprint(bare_jwk: &Value) -> String {
    BASE64URL.encode(Sha256::digest(canonical(bare_jwk)))
}
