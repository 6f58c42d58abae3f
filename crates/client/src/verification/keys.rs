//! Other people's public keys.

use a2a::signature::thumbprint;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_FIXED, ED25519, RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents, UnparsedPublicKey,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::card::{NotACard, decode_base64url, read_json};

/// The most keys read from one key set.
pub const MAX_KEYS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoKeys {
    #[error(transparent)]
    Unreadable(#[from] NotACard),
    #[error("the document holds no public key for ES256, RS256 or EdDSA as a JWK")]
    NoneUsable,
}

/// A key that can check signatures. It serialises as a JWK.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublicKey {
    #[serde(skip_serializing_if = "Option::is_none")]
    kid: Option<String>,
    #[serde(flatten)]
    material: Material,
}

/// Exactly the members that RFC 7638 hashes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kty")]
enum Material {
    #[serde(rename = "EC")]
    Elliptic { crv: String, x: String, y: String },
    #[serde(rename = "RSA")]
    Rsa { n: String, e: String },
    #[serde(rename = "OKP")]
    Edwards { crv: String, x: String },
}

impl PublicKey {
    /// Reads a JWK set, or a lone JWK. Keys of other kinds or for other uses are passed over.
    pub fn parse_set(bytes: &[u8]) -> Result<Vec<Self>, NoKeys> {
        let set = read_json(bytes)?;
        let jwks = set["keys"].as_array().map_or(std::slice::from_ref(&set), Vec::as_slice);
        let keys: Vec<_> = jwks.iter().filter_map(Self::from_jwk).take(MAX_KEYS).collect();
        if keys.is_empty() { Err(NoKeys::NoneUsable) } else { Ok(keys) }
    }

    pub fn from_jwk(jwk: &Value) -> Option<Self> {
        let key = Self::deserialize(jwk).ok().filter(|_| jwk["use"].is_null() || jwk["use"] == "sig")?;
        match &key.material {
            Material::Elliptic { crv, .. } if crv != "P-256" => None,
            Material::Edwards { crv, .. } if crv != "Ed25519" => None,
            _ => Some(key),
        }
    }

    pub fn id(&self) -> Option<&str> {
        self.kid.as_deref()
    }

    /// The RFC 7638 thumbprint. Unlike the id, the publisher cannot choose it.
    pub fn fingerprint(&self) -> String {
        thumbprint(&serde_json::json!(self.material))
    }

    pub fn is_same_key(&self, other: &Self) -> bool {
        self.material == other.material
    }

    /// The kind of key fixes the algorithm, so that a header cannot pick a weaker one.
    pub(super) fn suits(&self, algorithm: &str) -> bool {
        match self.material {
            Material::Elliptic { .. } => algorithm == "ES256",
            Material::Rsa { .. } => algorithm == "RS256",
            Material::Edwards { .. } => algorithm == "EdDSA" || algorithm == "Ed25519",
        }
    }

    pub(super) fn verifies(&self, input: &[u8], signature: &[u8]) -> bool {
        let bytes = |text| decode_base64url(text).unwrap_or_default();
        let checked = match &self.material {
            Material::Elliptic { x, y, .. } => {
                let uncompressed_point = [vec![4], bytes(x), bytes(y)].concat();
                UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, uncompressed_point).verify(input, signature)
            }
            Material::Rsa { n, e } => {
                // Java's encoders leave a sign byte in front.
                let n: Vec<u8> = bytes(n).into_iter().skip_while(|byte| *byte == 0).collect();
                RsaPublicKeyComponents { n, e: bytes(e) }.verify(&RSA_PKCS1_2048_8192_SHA256, input, signature)
            }
            Material::Edwards { x, .. } => UnparsedPublicKey::new(&ED25519, bytes(x)).verify(input, signature),
        };
        checked.is_ok()
    }
}
