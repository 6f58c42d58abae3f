//! A counterparty's two secrets: its card's address, which may be a link, and its key.

use a2a_client::{
    discovery::{FetchError, Source},
    trust::origin_of,
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, ErrorKind, Result, base::text, catalog::Catalog, store::rows::counterparty};

const LONGEST_ADDRESS: usize = 2_048;
const LONGEST_KEY: usize = 8_192;

#[derive(Serialize, Deserialize)]
pub(super) struct Access {
    pub url: Url,
    pub key: Option<String>,
}

impl Access {
    pub fn unseal(app: &Catalog, row: &counterparty::Model) -> Result<Self> {
        serde_json::from_slice(&app.vault.unseal(row.id.0, &row.sealed_access)?)
            .map_err(|_| Error::internal("a counterparty's sealed address cannot be read"))
    }

    pub fn seal_into(&self, app: &Catalog, row: &mut counterparty::Model) -> Result<()> {
        row.sealed_access = app.vault.seal(row.id.0, &serde_json::to_vec(self).map_err(Error::internal)?)?;
        row.origin = origin_of(&self.url);
        row.has_key = self.key.is_some();
        Ok(())
    }
}

pub(super) fn source(app: &Catalog, row: &counterparty::Model) -> Result<Source> {
    let Access { url, key } = Access::unseal(app, row)?;
    Ok(Source {
        policy: if row.trusted { app.outbound.trusting(&url) } else { app.outbound.clone() },
        key_set: row.jwks_url.as_deref().map(Url::parse).transpose().map_err(Error::internal)?,
        key: key.map(Into::into),
        address: url,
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

pub(super) fn key(typed: &str) -> Result<Option<String>> {
    let key = typed.trim();
    if key.len() > LONGEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
        return Err(Error::invalid("key", format!("A key is one line of at most {LONGEST_KEY} ASCII characters.")));
    }
    Ok((!key.is_empty()).then(|| key.to_owned()))
}

pub(super) fn complaint(error: &FetchError) -> String {
    format!("The card could not be read: {error}.")
}

/// Why an address that a member typed gave no card.
pub(super) fn refusal(error: &FetchError) -> Error {
    let field = if matches!(error, FetchError::Denied(_)) { "key" } else { "url" };
    let kind = if error.is_outage() { ErrorKind::Upstream } else { ErrorKind::Invalid };
    Error { kind, ..Error::invalid(field, complaint(error)) }
}
