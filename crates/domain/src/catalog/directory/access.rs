//! A counterparty's two secrets: its card's address, which may be a link, and its key or client credentials.

use a2a_client::{
    discovery::{FetchError, Source},
    trust::origin_of,
};
use outbound::Policy;
use serde::{Deserialize, Serialize};
use types::directory::NewUpstreamOAuth;
use url::Url;

use super::oauth::OAuthClient;
use crate::{Error, ErrorKind, Result, base::text, catalog::Catalog, store::rows::counterparty};

const LONGEST_ADDRESS: usize = 2_048;
const LONGEST_KEY: usize = 8_192;

#[derive(Serialize, Deserialize)]
pub(super) struct Access {
    pub url: Url,
    pub key: Option<String>,
    /// Never beside a key.
    pub oauth: Option<OAuthClient>,
    /// The endpoint, if the operator saved its origin, which may then be a private one.
    pub trusted_endpoint: Option<Url>,
}

impl Access {
    pub fn unseal(app: &Catalog, row: &counterparty::Model) -> Result<Self> {
        serde_json::from_slice(&app.vault.unseal(row.id.0, &row.sealed_access)?)
            .map_err(|_| Error::internal("a counterparty's sealed address cannot be read"))
    }

    pub fn new(url: &str, key: Option<&str>, oauth: Option<&NewUpstreamOAuth>, by_operator: bool) -> Result<Self> {
        let mut access = Self { url: address("url", url)?, key: None, oauth: None, trusted_endpoint: None };
        access.set_credential(key, Some(oauth), by_operator)?;
        Ok(access)
    }

    /// What is not given stays, unless one of the other kind replaces it.
    pub fn set_credential(
        &mut self,
        typed_key: Option<&str>,
        typed_oauth: Option<Option<&NewUpstreamOAuth>>,
        by_operator: bool,
    ) -> Result<()> {
        let new_key = typed_key.map(key).transpose()?;
        let new_oauth = typed_oauth.flatten().map(|typed| OAuthClient::read(typed, by_operator)).transpose()?;
        match (new_key, new_oauth) {
            (Some(Some(_)), Some(_)) => {
                return Err(Error::invalid("key", "Give a key or client credentials, not both."));
            }
            (Some(key @ Some(_)), None) => (self.key, self.oauth) = (key, None),
            (_, oauth @ Some(_)) => (self.key, self.oauth) = (None, oauth),
            (no_key, None) => {
                self.key.take_if(|_| no_key.is_some());
                self.oauth.take_if(|_| typed_oauth.is_some());
            }
        }
        Ok(())
    }

    pub fn has_credential(&self) -> bool {
        self.key.is_some() || self.oauth.is_some()
    }

    pub fn has_same_credential(&self, other: &Self) -> bool {
        match (&self.oauth, &other.oauth) {
            (Some(own), Some(other)) => own.is_same_as(other),
            (None, None) => self.key == other.key,
            _ => false,
        }
    }

    /// Checks a new endpoint against the outbound rule, and notes whether the operator vouches for it.
    pub fn admit_endpoint(
        &mut self,
        app: &Catalog,
        row: &counterparty::Model,
        endpoint: Option<&Url>,
        by_operator: bool,
    ) -> Result<()> {
        let was_trusted = |url: &Url| self.trusted_endpoint.as_ref().is_some_and(|old| old.origin() == url.origin());
        self.trusted_endpoint = endpoint.filter(|url| by_operator || was_trusted(url)).cloned();
        let checked = endpoint.map_or(Ok(()), |url| self.policy(app, row).check(url));
        checked.map_err(|refused| Error::invalid("endpoint", format!("The endpoint cannot be called: {refused}.")))
    }

    fn policy(&self, app: &Catalog, row: &counterparty::Model) -> Policy {
        let trusted = row.trusted.then_some(&self.url).into_iter().chain(&self.trusted_endpoint);
        trusted.fold(app.outbound.clone(), |policy, url| policy.trusting(url))
    }

    pub fn seal_into(&self, app: &Catalog, row: &mut counterparty::Model) -> Result<()> {
        row.sealed_access = app.vault.seal(row.id.0, &serde_json::to_vec(self).map_err(Error::internal)?)?;
        row.origin = origin_of(&self.url);
        row.has_key = self.has_credential();
        Ok(())
    }
}

pub(super) fn source(app: &Catalog, row: &counterparty::Model) -> Result<Source> {
    let access = Access::unseal(app, row)?;
    Ok(Source {
        policy: access.policy(app, row),
        key_set: row.jwks_url.as_deref().map(Url::parse).transpose().map_err(Error::internal)?,
        key: access.oauth.map(|oauth| oauth.credential(&app.outbound)).or(access.key.as_deref().map(Into::into)),
        address: access.url,
    })
}

/// The refusal never repeats what was typed.
pub(super) fn address(field: &str, typed: &str) -> Result<Url> {
    let url = Url::parse(&text::name(field, typed, LONGEST_ADDRESS)?).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Error::invalid(field, "Give a full address, beginning with https:// or http://."))
}

pub(super) fn key_set_address(typed: &str) -> Result<Option<String>> {
    (!typed.trim().is_empty()).then(|| Ok(address("jwks_url", typed)?.into())).transpose()
}

pub(super) fn endpoint(typed: &str) -> Result<Option<Url>> {
    let url = (!typed.trim().is_empty()).then(|| address("endpoint", typed)).transpose()?;
    if url.as_ref().is_some_and(|url| !url.username().is_empty() || url.password().is_some()) {
        return Err(Error::invalid("endpoint", "Every member sees the endpoint. Give a credential as the key."));
    }
    Ok(url)
}

fn key(typed: &str) -> Result<Option<String>> {
    let key = typed.trim();
    if key.len() > LONGEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
        return Err(Error::invalid("key", format!("A key is one line of at most {LONGEST_KEY} ASCII characters.")));
    }
    Ok((!key.is_empty()).then(|| key.to_owned()))
}

pub(super) fn explanation(error: &FetchError) -> String {
    format!("The card could not be read: {error}.")
}

/// Why an address that a member typed gave no card.
pub(super) fn refusal(error: &FetchError) -> Error {
    let field = if matches!(error, FetchError::Denied(_)) { "key" } else { "url" };
    let kind = if error.is_outage() { ErrorKind::Upstream } else { ErrorKind::Invalid };
    Error { kind, ..Error::invalid(field, explanation(error)) }
}
