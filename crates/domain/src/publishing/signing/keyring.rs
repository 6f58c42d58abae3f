use sea_orm::ConnectionTrait;
use types::{Timestamp, signing::SigningKey};

use crate::{Error, Result, store::secrets::Vault};

/// The keys that were signing when it was loaded. An overlap ends without any change, so every use names its time.
pub(crate) struct Keyring(Vec<HeldKey>);

pub(crate) struct HeldKey {
    pub key: a2a::signature::SigningKey,
    pub view: SigningKey,
}

impl Keyring {
    pub async fn load(db: &impl ConnectionTrait, vault: &Vault) -> Result<Self> {
        let now = Timestamp::now();
        let rows = super::signing_at(db, now).await?;
        let keys = rows.iter().map(|row| {
            let key = a2a::signature::SigningKey::from_pkcs8(&vault.unseal(row.id, &row.sealed)?);
            Ok(HeldKey { key: key.map_err(Error::internal)?, view: super::view(row, now) })
        });
        keys.collect::<Result<_>>().map(Self)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn signing_at(&self, now: Timestamp) -> impl Iterator<Item = &HeldKey> {
        self.0.iter().filter(move |held| held.view.signs_until.is_none_or(|until| now < until))
    }
}
