//! A right password that still needs the code of its authenticator.

use sea_orm::ConnectionTrait;
use serde::{Deserialize, Serialize};
use types::UserId;

use crate::{
    Result,
    people::{People, accounts, accounts::codes, pending::Pending},
    store::{rows::user, secrets::SecretHash},
};

/// How far a right password has got.
#[must_use]
pub enum Progress {
    SignedIn,
    /// The browser must bring the cookie back with a code.
    NeedsCode {
        cookie: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CodeChallenge {
    user: UserId,
    /// Of the password's hash, so that a new password voids the challenge.
    password_digest: Vec<u8>,
    /// To be accepted once the code is right.
    pub invitation: Option<String>,
}

impl Pending for CodeChallenge {
    const PREFIX: &str = "dpc";
}

impl CodeChallenge {
    /// The cookie, if the account has an authenticator.
    pub async fn if_needed(app: &People, account: &user::Model, invitation: Option<&str>) -> Result<Option<String>> {
        if codes::confirmed(&app.db.read, account.id).await?.is_none() {
            return Ok(None);
        }
        let password_digest = SecretHash::of(&account.password_hash).to_vec();
        Self { user: account.id, password_digest, invitation: invitation.map(Into::into) }.seal(app).map(Some)
    }

    /// None if its password has changed since.
    pub async fn account(&self, db: &impl ConnectionTrait) -> Result<Option<user::Model>> {
        let account = accounts::read(db, self.user).await?;
        Ok(SecretHash::of(&account.password_hash).matches(&self.password_digest).then_some(account))
    }
}
