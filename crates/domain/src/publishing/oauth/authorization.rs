//! An app's request for a code, which the partner allows or denies on its page.

use std::collections::HashMap;

use url::{Url, form_urlencoded};

use super::{
    OauthError,
    clients::{self, Registration},
    consents::{self, NewConsent},
    redirects, resources,
};
use crate::{
    Error, ErrorKind, Result,
    base::ClientAddress,
    publishing::{
        Publishing,
        access::{Audience, KeyHolder},
        partners::sessions::SignedIn,
    },
};

/// A SHA-256 in base64.
const CHALLENGE_LENGTH: usize = 43;

/// A request whose client is known, and whose redirect address is that client's own.
pub struct AuthorizationRequest {
    parameters: HashMap<String, String>,
    client_name: String,
    redirect_uri: String,
    issuer: String,
}

impl AuthorizationRequest {
    /// An error here must not be sent to the redirect address, which may be anybody's.
    pub fn parse(app: &Publishing, query: &str) -> Result<Self> {
        let refusal =
            |why: &str| Error::new(ErrorKind::Invalid, format!("{why} Connect the app again from its start."));
        let mut parameters = HashMap::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            if parameters.insert(name.into_owned(), value.to_string()).is_some_and(|earlier| earlier != value) {
                return Err(refusal("The app's request has two values for one parameter."));
            }
        }
        let client = parameters.get("client_id").and_then(|id| Registration::of(app, id));
        let client = client.ok_or_else(|| refusal("This app is not registered here."))?;
        let redirect_uri = client.redirect(parameters.get("redirect_uri").map(String::as_str));
        let redirect_uri =
            redirect_uri.ok_or_else(|| refusal("The redirect_uri is not one that the app has registered."))?;
        Ok(Self { parameters, client_name: client.name, redirect_uri, issuer: app.settings.public_url.to_string() })
    }

    pub fn client_name(&self) -> &str {
        &self.client_name
    }

    pub fn destination(&self) -> String {
        redirects::destination(&self.redirect_uri)
    }

    /// What the app could then call, in words, or why this partner cannot allow it.
    pub async fn review(&self, app: &Publishing, holder: &KeyHolder) -> Result<String, OauthError> {
        Ok(resources::reach(app, holder, self.check(app, holder).await?).await?)
    }

    /// Returns the address that gives the app its code.
    pub async fn allow(&self, app: &Publishing, signed_in: &SignedIn, from: ClientAddress) -> Result<String> {
        let consent = NewConsent {
            audience: self.check(app, &signed_in.holder).await?,
            client_id: self.client_id(),
            client_name: &self.client_name,
            redirect_uri: &self.redirect_uri,
            code_challenge: self.get("code_challenge"),
        };
        self.reply(("code", &consents::give(app, &signed_in.holder, from, consent).await?))
    }

    /// The address that tells the app of an error. Anyone can register an address, so only a person follows this one.
    pub fn refusal(&self, code: &str) -> Result<String> {
        self.reply(("error", code))
    }

    async fn check(&self, app: &Publishing, holder: &KeyHolder) -> Result<Option<Audience>, OauthError> {
        if self.get("response_type") != Some("code") {
            return Err(OauthError::new("unsupported_response_type", "The app must ask with response_type=code."));
        }
        let is_key = clients::is_key(self.client_id());
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        match (self.get("code_challenge"), self.get("code_challenge_method")) {
            (Some(challenge), Some("S256"))
                if challenge.len() == CHALLENGE_LENGTH && challenge.bytes().all(is_base64) => {}
            // PKCE is an option in Gemini Enterprise, and this code is of no use without the key.
            (None, None) if is_key => {}
            _ => return Err(OauthError::new("invalid_request", "The app must send a PKCE code_challenge, by S256.")),
        }
        if is_key && self.client_id() != holder.known.row.public_half {
            let why = "The app is set up with another key than the one that you are signed in with.";
            return Err(OauthError::new("unauthorized_client", why));
        }
        let audience = resources::audience(app, self.get("resource"))?;
        resources::require_open(app, holder, audience).await?;
        Ok(audience)
    }

    fn reply(&self, outcome: (&str, &str)) -> Result<String> {
        let mut address = Url::parse(&self.redirect_uri).map_err(Error::internal)?;
        let state = self.get("state").map(|state| ("state", state));
        address
            .query_pairs_mut()
            .extend_pairs([Some(outcome), state, Some(("iss", &self.issuer))].into_iter().flatten());
        Ok(address.into())
    }

    fn client_id(&self) -> &str {
        self.get("client_id").unwrap_or_default()
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }
}
