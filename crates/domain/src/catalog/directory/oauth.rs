//! A counterparty's OAuth client credentials, as typed and as sealed.

use std::sync::Arc;

use a2a_client::call::credential::{ClientCredentials, Credential, TokenError, Tokens};
use outbound::Policy;
use serde::{Deserialize, Serialize};
use types::directory::{NewUpstreamOAuth, UpstreamOAuth};
use url::Url;

use crate::{Error, ErrorKind, Result, base::text};

const LONGEST_FIELD: usize = 2_048;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct OAuthClient {
    token_url: Url,
    client_id: String,
    client_secret: String,
    scope: Option<String>,
    audience: Option<String>,
    /// The operator saved it, so the token server may be a private one.
    is_trusted: bool,
}

impl OAuthClient {
    pub fn read(typed: &NewUpstreamOAuth, by_operator: bool) -> Result<Self> {
        let line = |name: &str, typed: &str| {
            text::name(name, typed, LONGEST_FIELD)
                .map_err(|cause| Error::invalid(&format!("oauth.{name}"), cause.message))
        };
        let optional = |name, typed: &Option<String>| {
            typed.as_deref().filter(|typed| !typed.trim().is_empty()).map(|typed| line(name, typed)).transpose()
        };
        let token_url = Url::parse(&line("token_url", &typed.token_url)?).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
        });
        let rule = "Give a full address, beginning with https:// or http://, and with no password in it.";
        Ok(Self {
            token_url: token_url.ok_or_else(|| Error::invalid("oauth.token_url", rule))?,
            client_id: line("client_id", &typed.client_id)?,
            client_secret: line("client_secret", &typed.client_secret)?,
            scope: optional("scope", &typed.scope)?,
            audience: optional("audience", &typed.audience)?,
            is_trusted: by_operator,
        })
    }

    /// Whether both call as the same client, whoever saved them.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.view(), &self.client_secret) == (other.view(), &other.client_secret)
    }

    pub fn credential(self, outbound: &Policy) -> Credential {
        let Self { token_url, client_id, client_secret, scope, audience, is_trusted } = self;
        let policy = if is_trusted { outbound.trusting(&token_url) } else { outbound.clone() };
        let client = ClientCredentials { token_url, client_id, client_secret: client_secret.into(), scope, audience };
        Credential::OAuth(Arc::new(Tokens::new(client, policy)))
    }

    pub fn view(&self) -> UpstreamOAuth {
        let Self { token_url, client_id, scope, audience, .. } = self.clone();
        UpstreamOAuth { token_url: token_url.into(), client_id, scope, audience }
    }
}

/// Obtains a token, so that a mistake shows when it is saved and not at a partner's first call.
pub(super) async fn try_out(credential: Option<&Credential>) -> Result<()> {
    let Some(Credential::OAuth(tokens)) = credential else { return Ok(()) };
    tokens.current().await.map(drop).map_err(|error| {
        let field = if matches!(error, TokenError::Refused(_)) { "oauth.client_secret" } else { "oauth.token_url" };
        let kind = if error.is_outage() { ErrorKind::Upstream } else { ErrorKind::Invalid };
        Error { kind, ..Error::invalid(field, format!("The client credentials do not work: {error}.")) }
    })
}
