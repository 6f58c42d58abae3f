//! The operator's provider of single sign-on.

use openidconnect::IssuerUrl;
use secrecy::SecretString;

use super::addresses::is_loopback;

#[derive(Clone, Debug)]
pub struct SignOnSettings {
    pub issuer: IssuerUrl,
    pub client_id: String,
    /// None for a public client, which has PKCE alone.
    pub client_secret: Option<SecretString>,
    /// None to go by what the provider offers.
    pub client_auth: Option<ClientAuth>,
    /// What the cabinet calls the provider.
    pub name: String,
}

/// How the client's secret gets to the token endpoint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClientAuth {
    Basic,
    Post,
}

impl SignOnSettings {
    /// It stays as it is written, because a token's issuer must match it in every character.
    pub fn checked_issuer(text: &str) -> Result<IssuerUrl, &'static str> {
        let issuer = IssuerUrl::new(text.into()).map_err(|_| "give an address such as https://accounts.google.com")?;
        let url = issuer.url();
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(url)) {
            return Err("it must begin with https://, unless it is on loopback");
        }
        let has_more = url.query().is_some() || url.fragment().is_some() || url.path().contains("/.well-known/");
        if has_more || !url.username().is_empty() || url.password().is_some() {
            return Err("give the issuer alone, without /.well-known, a query or a password");
        }
        Ok(issuer)
    }
}
