use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use super::Vault;
use crate::{Error, Result};

/// A value that is handed out as `<prefix>.<ciphertext>` and not stored. Any replica reads it back, and nobody without
/// the master key can read or make one.
pub(crate) trait Sealed: Serialize + DeserializeOwned {
    const PREFIX: &str;

    fn seal(&self, vault: &Vault) -> Result<String> {
        let sealed = vault.seal(purpose(Self::PREFIX), &serde_json::to_vec(self).map_err(Error::internal)?)?;
        Ok(format!("{}.{}", Self::PREFIX, BASE64URL.encode(sealed)))
    }

    fn open(vault: &Vault, text: &str) -> Option<Self> {
        let sealed = BASE64URL.decode(text.strip_prefix(Self::PREFIX)?.strip_prefix('.')?).ok()?;
        serde_json::from_slice(&vault.decrypt(purpose(Self::PREFIX), &sealed)?).ok()
    }
}

/// Stands where a row's id would, so that one kind of value does not open as another.
fn purpose(prefix: &str) -> Uuid {
    Uuid::from_u128(prefix.bytes().fold(0, |number, byte| number << 8 | u128::from(byte)))
}
