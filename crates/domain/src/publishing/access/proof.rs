//! What a partner shows: its key, or an access token that stands in for it.
//!
//! A token is the key's public half and the hash of its secret, sealed with an expiry. So it is judged as that key is,
//! against the same cached row, and whatever stops the key stops the token.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use types::{AgentId, ConsentId, Timestamp, channels::Channel};

use crate::{
    Result,
    base::ClientAddress,
    publishing::cache::KnownPartner,
    store::{
        rows::partner,
        secrets::{Credential, Sealed, SecretHash, Vault},
    },
};

pub(crate) const KEY_PREFIX: &str = "emk";
pub(crate) const TOKEN_LIFETIME: Duration = Duration::from_hours(1);

#[derive(Clone, Copy)]
pub(super) struct Proof {
    pub secret: SecretHash,
    pub from: ClientAddress,
    /// None for the key itself.
    pub token: Option<TokenBounds>,
}

/// How a token is narrower than its key.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TokenBounds {
    pub consent: Option<ConsentId>,
    /// None for each of the partner's agents that has OAuth on.
    pub audience: Option<Audience>,
}

/// One agent's address on one channel.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Audience(pub Channel, pub AgentId);

#[derive(Serialize, Deserialize)]
struct AccessToken(String, SecretHash, TokenBounds, Timestamp);

impl Sealed for AccessToken {
    const PREFIX: &str = "emt";
}

impl AccessToken {
    fn proof(self, from: ClientAddress, now: Timestamp) -> Result<(String, Proof), &'static str> {
        let Self(public_half, secret, bounds, expires_at) = self;
        (now < expires_at).then_some((public_half, Proof { secret, from, token: Some(bounds) })).ok_or("token expired")
    }
}

/// By its look alone.
pub fn is_access_token(presented: &str) -> bool {
    presented.strip_prefix(AccessToken::PREFIX).is_some_and(|rest| rest.starts_with('.'))
}

/// None unless it is an access token of ours, expired or not.
pub(crate) fn consent_of_token(vault: &Vault, presented: &str) -> Option<Option<ConsentId>> {
    AccessToken::open(vault, presented).map(|AccessToken(_, _, bounds, _)| bounds.consent)
}

/// Here and below, an error is the cause for the log.
impl Proof {
    /// With the key's public half.
    pub fn of_key(key: Option<&str>, from: ClientAddress) -> Result<(&str, Self), &'static str> {
        let key = key.and_then(|key| Credential::parse(KEY_PREFIX, key)).ok_or("key missing or malformed")?;
        Ok((key.public_half, Self { secret: key.secret_hash, from, token: None }))
    }

    pub fn of_token(vault: &Vault, token: &str, from: ClientAddress) -> Result<(String, Self), &'static str> {
        AccessToken::open(vault, token).ok_or("token never issued")?.proof(from, Timestamp::now())
    }

    pub fn new_token(&self, vault: &Vault, known: &KnownPartner, bounds: TokenBounds) -> Result<String> {
        AccessToken(known.row.public_half.clone(), self.secret, bounds, Timestamp::now() + TOKEN_LIFETIME).seal(vault)
    }

    /// Why it does not show that this partner is calling.
    pub fn flaw(&self, known: &KnownPartner) -> Option<&'static str> {
        let consent = self.token.and_then(|token| token.consent);
        match known {
            _ if !is_key_of(&known.row, self.secret) => Some("wrong secret"),
            _ if !known.networks.allow(self.from) => Some("network not allowed"),
            _ if consent.is_some_and(|consent| !known.consents.contains(&consent)) => Some("consent ended"),
            _ => None,
        }
    }
}

/// Whether it is the latest secret, or the one before in its overlap.
pub(crate) fn is_key_of(row: &partner::Model, secret: SecretHash) -> bool {
    let in_overlap = || row.old_secret_until.is_some_and(|until| Timestamp::now() < until);
    secret.matches(&row.secret_hash)
        || row.old_secret_hash.as_ref().is_some_and(|old| secret.matches(old) && in_overlap())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_proves_nothing_from_its_expiry_on() {
        let flaw_at = |now| {
            let bounds = TokenBounds { consent: None, audience: None };
            let token = AccessToken("half".into(), SecretHash::of("secret"), bounds, Timestamp(1_000));
            token.proof(ClientAddress([127, 0, 0, 1].into()), Timestamp(now)).err()
        };
        assert_eq!([flaw_at(999), flaw_at(1_000)], [None, Some("token expired")]);
    }
}
