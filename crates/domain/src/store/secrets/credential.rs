use rand::distr::{Alphanumeric, SampleString};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const PUBLIC_LENGTH: usize = 16;
/// 256 bits, too many to guess, so a fast hash protects them.
const SECRET_LENGTH: usize = 43;

#[derive(Clone, Copy)]
pub struct SecretHash([u8; 32]);

impl SecretHash {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    pub(crate) fn from_stored(stored: &[u8]) -> Option<Self> {
        stored.try_into().ok().map(Self)
    }

    pub fn matches(&self, stored: &[u8]) -> bool {
        self.0.ct_eq(stored).into()
    }

    pub fn to_vec(self) -> Vec<u8> {
        self.0.to_vec()
    }
}

impl Serialize for SecretHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(self.0))
    }
}

impl<'de> Deserialize<'de> for SecretHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut hash = [0; 32];
        hex::decode_to_slice(String::deserialize(deserializer)?, &mut hash).map_err(de::Error::custom)?;
        Ok(Self(hash))
    }
}

/// A presented `<prefix>.<public>.<secret>`, its secret already hashed.
pub struct Credential<'a> {
    pub public_half: &'a str,
    pub secret_hash: SecretHash,
}

impl<'a> Credential<'a> {
    pub fn parse(prefix: &str, text: &'a str) -> Option<Self> {
        let (public_half, secret) = text.strip_prefix(prefix)?.strip_prefix('.')?.split_once('.')?;
        Self::is_public_half(public_half).then(|| Self { public_half, secret_hash: SecretHash::of(secret) })
    }

    pub fn is_public_half(text: &str) -> bool {
        text.len() == PUBLIC_LENGTH && text.bytes().all(|b| b.is_ascii_alphanumeric())
    }
}

/// A new credential: the halves to store, and the whole to show once.
pub struct Issued {
    pub public_half: String,
    pub secret_hash: Vec<u8>,
    whole: SecretString,
}

impl Issued {
    pub fn generate(prefix: &str) -> Self {
        Self::with_public_half(prefix, Alphanumeric.sample_string(&mut rand::rng(), PUBLIC_LENGTH))
    }

    pub fn with_public_half(prefix: &str, public_half: String) -> Self {
        let secret = Alphanumeric.sample_string(&mut rand::rng(), SECRET_LENGTH);
        let whole = format!("{prefix}.{public_half}.{secret}").into();
        Self { public_half, secret_hash: SecretHash::of(&secret).to_vec(), whole }
    }

    pub fn reveal(&self) -> &str {
        self.whole.expose_secret()
    }
}
