//! The flags of single sign-on.

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use domain::base::{ClientAuth, SignOnSettings};
use secrecy::{ExposeSecret, SecretString};

#[derive(clap::Args, Clone)]
pub struct SignOnArgs {
    /// The OpenID provider at which members can sign on, such as https://accounts.google.com
    #[arg(long, env = "DOORPLATE_OIDC_ISSUER", value_name = "URL")]
    pub oidc_issuer: Option<String>,

    /// This server's client at the provider, whose redirect address is /cabinet/sign-on/callback under the public URL
    #[arg(long, env = "DOORPLATE_OIDC_CLIENT_ID", value_name = "ID")]
    pub oidc_client_id: Option<String>,

    /// The client's secret; none for a public client
    #[arg(long, env = "DOORPLATE_OIDC_CLIENT_SECRET", value_name = "SECRET", hide_env_values = true)]
    pub oidc_client_secret: Option<SecretString>,

    /// How the secret is sent; basic unless the provider offers only post
    #[arg(long, env = "DOORPLATE_OIDC_CLIENT_AUTH", value_name = "WAY", value_parser = client_auth())]
    pub oidc_client_auth: Option<ClientAuth>,

    /// What the cabinet calls the provider, as in "Continue with Okta"
    #[arg(long, env = "DOORPLATE_OIDC_NAME", value_name = "NAME")]
    pub oidc_name: Option<String>,
}

fn client_auth() -> impl TypedValueParser<Value = ClientAuth> {
    PossibleValuesParser::new(["basic", "post"])
        .map(|way| if way == "post" { ClientAuth::Post } else { ClientAuth::Basic })
}

impl SignOnArgs {
    /// An empty value counts as left out, as a Compose file passes it.
    pub fn settings(&self) -> Result<Option<SignOnSettings>> {
        let given = |text: Option<&str>| text.map(str::trim).filter(|text| !text.is_empty()).map(String::from);
        let (issuer, client_id) = (given(self.oidc_issuer.as_deref()), given(self.oidc_client_id.as_deref()));
        let client_secret = given(self.oidc_client_secret.as_ref().map(|secret| secret.expose_secret()));
        if issuer.is_none() && client_id.is_none() && client_secret.is_none() {
            return Ok(None);
        }
        let issuer = issuer.context("single sign-on needs --oidc-issuer")?;
        Ok(Some(SignOnSettings {
            issuer: SignOnSettings::checked_issuer(&issuer).map_err(|cause| anyhow!("--oidc-issuer: {cause}"))?,
            client_id: client_id.context("single sign-on needs --oidc-client-id")?,
            client_secret: client_secret.map(Into::into),
            client_auth: self.oidc_client_auth,
            name: given(self.oidc_name.as_deref()).unwrap_or_else(|| "single sign-on".into()),
        }))
    }
}
