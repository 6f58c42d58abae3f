use std::str::FromStr;

use chacha20poly1305::{
    XChaCha20Poly1305, XNonce,
    aead::{Aead, KeyInit, Payload},
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use secrecy::SecretString;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{
    Error, Result,
    store::{db::Db, rows::installation},
};

const NONCE_LENGTH: usize = 24;

/// The key that every stored secret is encrypted with. It never enters the database.
#[derive(Clone)]
pub struct MasterKey([u8; 32]);

impl MasterKey {
    pub fn generate() -> Self {
        Self(rand::random())
    }

    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }

    fn derive(&self, purpose: &str) -> [u8; 32] {
        Sha256::new().chain_update(self.0).chain_update(purpose).finalize().into()
    }
}

impl FromStr for MasterKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut key = [0; 32];
        hex::decode_to_slice(text.trim_start_matches('\u{feff}').trim(), &mut key)
            .map_err(|_| "a master key is 64 hexadecimal digits; `openssl rand -hex 32` makes one")?;
        Ok(Self(key))
    }
}

#[derive(Clone)]
pub struct Vault {
    cipher: XChaCha20Poly1305,
    pseudonym_key: [u8; 32],
}

impl Vault {
    /// Whether a master key has been used with this database before.
    pub async fn is_in_use(db: &Db) -> Result<bool> {
        Ok(stored_proof(db).await?.is_some())
    }

    /// The first key used with a database becomes its key, and any other is refused.
    pub async fn open(db: &Db, key: &MasterKey) -> Result<Self> {
        let cipher = XChaCha20Poly1305::new(&key.derive("sealing").into());
        let vault = Self { cipher, pseudonym_key: key.derive("pseudonyms") };
        let column = installation::Column::MasterKeyProof;
        installation::Entity::update_many()
            .col_expr(column, vault.seal(Uuid::nil(), b"")?.into())
            .filter(column.is_null())
            .exec(&db.write)
            .await?;
        match stored_proof(db).await?.and_then(|proof| vault.decrypt(Uuid::nil(), &proof)) {
            Some(_) => Ok(vault),
            None => Err(Error::forbidden("This is not the master key that the database was set up with.")),
        }
    }

    /// The result opens only for the same `row`, so it cannot be moved to another.
    pub(crate) fn seal(&self, row: Uuid, secret: &[u8]) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LENGTH] = rand::random();
        let sealed = self.cipher.encrypt(&nonce.into(), Payload { msg: secret, aad: row.as_bytes() });
        Ok([&nonce[..], &sealed.map_err(Error::internal)?].concat())
    }

    pub fn unseal(&self, row: Uuid, sealed: &[u8]) -> Result<Vec<u8>> {
        self.decrypt(row, sealed).ok_or_else(|| Error::internal(format!("the secret of row {row} does not decrypt")))
    }

    pub(crate) fn unseal_text(&self, row: Uuid, sealed: &[u8]) -> Result<SecretString> {
        Ok(String::from_utf8(self.unseal(row, sealed)?).map_err(Error::internal)?.into())
    }

    /// A stand-in for `identity` that is the same on every replica and cannot be reversed from the database alone.
    pub(crate) fn pseudonym(&self, identity: &[u8]) -> String {
        hex::encode(&Sha256::new().chain_update(self.pseudonym_key).chain_update(identity).finalize()[..8])
    }

    /// For what a stranger presents, whose failure is no bug.
    pub(crate) fn decrypt(&self, row: Uuid, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_LENGTH>()?;
        self.cipher.decrypt(&XNonce::from(*nonce), Payload { msg, aad: row.as_bytes() }).ok()
    }
}

async fn stored_proof(db: &Db) -> Result<Option<Vec<u8>>> {
    Ok(installation::Entity::find().one(&db.read).await?.and_then(|row| row.master_key_proof))
}
