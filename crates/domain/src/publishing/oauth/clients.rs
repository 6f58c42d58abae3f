//! A client is a partner's key, or an app that has registered itself (RFC 7591).

use serde::{Deserialize, Serialize};

use super::{OauthError, redirects};
use crate::{
    Error, Result,
    base::{ClientAddress, addresses, text},
    publishing::{
        Publishing,
        access::{DoorRefusal, KeyHolder},
    },
    store::secrets::{Credential, Issued, Sealed, SecretHash},
};

pub const AUTH_METHODS: [&str; 3] = [DEFAULT_AUTH_METHOD, "client_secret_post", "none"];
pub const APP_GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
const DEFAULT_AUTH_METHOD: &str = "client_secret_basic";
const SECRET_PREFIX: &str = "ems";
/// All of a registration travels in its id, and so in the address of the consent page.
const LONGEST_NAME: usize = 100;
const MOST_REDIRECTS: usize = 10;
const REDIRECT_BYTES: usize = 1_500;
/// Gemini Enterprise takes a client's id and secret and registers nothing, so a key comes with its two addresses.
const KEY_REDIRECTS: [&str; 2] = [
    "https://vertexaisearch.cloud.google.com/oauth-redirect",
    "https://vertexaisearch.cloud.google.com/static/oauth/oauth.html",
];

/// What an app says of itself. The rest, such as the address of its logo, is ignored.
#[derive(Default, Deserialize)]
pub struct NewClient {
    pub client_name: Option<String>,
    #[serde(default)]
    pub redirect_uris: Vec<String>,
    pub token_endpoint_auth_method: Option<String>,
}

pub struct RegisteredClient {
    pub id: String,
    /// None for an app that cannot keep one.
    pub secret: Option<String>,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub auth_method: String,
}

/// What a client sends to the token endpoint.
pub struct ClientCredentials {
    pub id: Option<String>,
    pub secret: Option<String>,
    pub from: ClientAddress,
}

/// A client as an authorization request names it.
#[derive(Serialize, Deserialize)]
pub(super) struct Registration {
    pub name: String,
    redirect_uris: Vec<String>,
    secret: Option<SecretHash>,
}

impl Sealed for Registration {
    const PREFIX: &str = "emc";
}

/// A client that has shown its secret, if it has one.
pub(super) struct Client {
    pub id_hash: SecretHash,
    /// Set if the client is a partner's key.
    pub key: Option<KeyHolder>,
}

/// It stores nothing, and gives no access.
pub fn register(app: &Publishing, new: NewClient) -> Result<RegisteredClient, OauthError> {
    let bad_metadata = |error| OauthError { code: "invalid_client_metadata", error };
    let name = new.client_name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| "An unnamed app".into());
    let name = text::name("client_name", &name, LONGEST_NAME).map_err(bad_metadata)?;
    let redirect_uris =
        redirect_uris(&new.redirect_uris).map_err(|error| OauthError { code: "invalid_redirect_uri", error })?;
    let auth_method = new.token_endpoint_auth_method.unwrap_or_else(|| DEFAULT_AUTH_METHOD.into());
    if !AUTH_METHODS.contains(&auth_method.as_str()) {
        let rule = format!("The token_endpoint_auth_method must be one of {}.", AUTH_METHODS.join(", "));
        return Err(bad_metadata(Error::invalid("token_endpoint_auth_method", rule)));
    }
    let secret = (auth_method != "none").then(|| Issued::generate(SECRET_PREFIX).reveal().to_owned());
    let registration = Registration { name, redirect_uris, secret: secret.as_deref().map(SecretHash::of) };
    let id = registration.seal(&app.vault)?;
    Ok(RegisteredClient { id, secret, name: registration.name, redirect_uris: registration.redirect_uris, auth_method })
}

fn redirect_uris(typed: &[String]) -> Result<Vec<String>> {
    const FIELD: &str = "redirect_uris";
    let addresses = addresses::list(FIELD, typed, (MOST_REDIRECTS, "redirect addresses"), redirects::check)?;
    match addresses.iter().map(String::len).sum() {
        0 => Err(Error::invalid(FIELD, "Name at least one redirect address.")),
        1..=REDIRECT_BYTES => Ok(addresses),
        _ => Err(Error::invalid(FIELD, format!("The redirect addresses are over {REDIRECT_BYTES} bytes together."))),
    }
}

/// By its look alone, so that nobody learns which keys exist.
pub(super) fn is_key(client_id: &str) -> bool {
    Credential::is_public_half(client_id)
}

impl Registration {
    pub fn of(app: &Publishing, client_id: &str) -> Option<Self> {
        if is_key(client_id) {
            let redirect_uris = KEY_REDIRECTS.map(Into::into).into();
            return Some(Self { name: "Gemini Enterprise".into(), redirect_uris, secret: None });
        }
        Self::open(&app.vault, client_id)
    }

    /// A client with only one address need not name it.
    pub fn redirect(&self, asked: Option<&str>) -> Option<String> {
        match (asked, self.redirect_uris.as_slice()) {
            (Some(asked), known) => known.iter().any(|known| redirects::matches(known, asked)).then(|| asked.into()),
            (None, [only]) => Some(only.clone()),
            (None, _) => None,
        }
    }
}

impl Client {
    pub async fn check(app: &Publishing, sent: &ClientCredentials) -> Result<Self, OauthError> {
        let (id, secret) = (sent.id.as_deref().unwrap_or_default(), sent.secret.as_deref());
        let id_hash = SecretHash::of(id);
        if is_key(id) {
            return match KeyHolder::check(app, secret, sent.from).await {
                Ok(holder) if holder.known.row.public_half == id => Ok(Self { id_hash, key: Some(holder) }),
                Err(DoorRefusal::Failed(error)) => Err(error.into()),
                _ => Err(OauthError::unknown_client()),
            };
        }
        let is_its_own = |own: SecretHash| own.matches(&SecretHash::of(secret.unwrap_or_default()).to_vec());
        let known = Registration::open(&app.vault, id).filter(|client| client.secret.is_none_or(is_its_own));
        known.map(|_| Self { id_hash, key: None }).ok_or_else(OauthError::unknown_client)
    }
}
