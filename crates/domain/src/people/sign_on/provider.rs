//! The OpenID provider: where to send a browser, and what to believe of the answer.
//!
//! It is first called when somebody signs on, so one that is down stops nothing else.

use std::{
    fmt::Display,
    sync::Arc,
    time::{Duration, Instant},
};

use openidconnect::{
    AccessToken, AdditionalClaims, AuthType, AuthorizationCode, ClaimsVerificationError, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, IdToken, IdTokenClaims, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreIdTokenVerifier,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata, CoreUserInfoClaims,
    },
};
use outbound::Policy;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use types::cabinet::{Address, EntryPage};

use super::failures::Failures;
use crate::{
    Error, ErrorKind, Result,
    base::{ClientAuth, Settings, SignOnSettings},
};

/// How long the provider's addresses and keys are kept. A key that it has withdrawn is trusted no longer than this.
const KEPT_FOR: Duration = Duration::from_secs(600);
const LONGEST_SUBJECT: usize = 255;

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type Token = IdToken<EntraClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;
type Claims = IdTokenClaims<EntraClaims, CoreGenderClaim>;

/// Entra ID sends no `email_verified`. This says that the owner of the email's domain is verified.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct EntraClaims {
    xms_edov: Option<Value>,
}

impl AdditionalClaims for EntraClaims {}

pub(crate) struct Provider {
    pub(super) settings: SignOnSettings,
    pub(super) failures: Failures,
    callback: String,
    policy: Policy,
    discovered: Mutex<Option<(Instant, Arc<CoreProviderMetadata>)>>,
}

/// What ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
pub(super) struct Secrets {
    pub state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

/// Somebody whom the provider has vouched for.
pub(super) struct Person {
    claims: Claims,
    access_token: AccessToken,
}

impl Person {
    pub fn subject(&self) -> &str {
        self.claims.subject()
    }
}

impl Provider {
    pub fn of(all: &Settings) -> Option<Self> {
        let settings = all.sign_on.clone()?;
        Some(Self {
            callback: format!("{}{}", all.public_url, Address::Entry(EntryPage::SignOnCallback)),
            policy: all.outbound_policy().trusting(settings.issuer.url()),
            failures: Failures::new(),
            discovered: Mutex::default(),
            settings,
        })
    }

    pub(super) fn issuer(&self) -> &str {
        &self.settings.issuer
    }

    pub(super) async fn authorization_address(&self) -> Result<(String, Secrets)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let client = self.client().await?;
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let request = client.authorize_url(flow, CsrfToken::new_random, Nonce::new_random);
        let (address, state, nonce) = request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url();
        if !matches!(address.scheme(), "http" | "https") {
            return Err(failed("could not be used", "its authorization endpoint is no web address"));
        }
        Ok((address.into(), Secrets { state, nonce, verifier }))
    }

    pub(super) async fn exchange(&self, code: &str, Secrets { nonce, verifier, .. }: Secrets) -> Result<Person> {
        const FAILURE: &str = "gave no ID token";
        let client = self.client().await?;
        let request =
            client.exchange_code(AuthorizationCode::new(code.into())).map_err(|cause| failed(FAILURE, cause))?;
        // A reply can hold tokens, so nothing of it is quoted but the error's code.
        let reply =
            request.set_pkce_verifier(verifier).request_async(&self.policy).await.map_err(|error| match error {
                RequestTokenError::ServerResponse(refusal) => failed(FAILURE, error_code(refusal.error().as_ref())),
                RequestTokenError::Request(cause) => failed(FAILURE, cause),
                _ => failed(FAILURE, "its reply is not that of a token endpoint"),
            })?;
        let token = reply.id_token().and_then(|token| token.to_string().parse::<Token>().ok());
        let token = token.ok_or_else(|| failed(FAILURE, "its reply has none"))?;

        let claims = match self.verify(&*self.metadata().await?, &token, &nonce) {
            // The provider may have a new key.
            Err(ClaimsVerificationError::SignatureVerification(_)) => {
                self.verify(&*self.discover().await?, &token, &nonce)
            }
            checked => checked,
        };
        let claims = claims.map_err(|cause| {
            let cause = with_causes(&cause);
            tracing::warn!(cause, "refused an ID token");
            Error::forbidden(format!("The sign-on provider's ID token was refused. {cause}."))
        })?;
        Ok(Person { claims, access_token: reply.access_token().clone() })
    }

    /// Refuses an email unless the provider says that it is verified.
    pub(super) async fn verified_email(&self, person: &Person) -> Result<String> {
        let Person { claims, access_token } = person;
        let is_true = |claim: &Value| *claim == true || *claim == 1 || matches!(claim.as_str(), Some("1" | "true"));
        let is_verified = claims.email_verified().or(claims.additional_claims().xms_edov.as_ref().map(is_true));
        let mut said = (claims.email().cloned(), is_verified);
        // Okta, for one, leaves these out of the ID token.
        if said.0.is_none() || said.1.is_none() {
            let client = self.client().await?;
            if let Ok(request) = client.user_info(access_token.clone(), Some(claims.subject().clone())) {
                let asked = request.request_async(&self.policy).await;
                let info: CoreUserInfoClaims = asked.map_err(|cause| failed("gave no email", with_causes(&cause)))?;
                if let Some(email) = info.email() {
                    // A denial in the ID token stands.
                    said = (Some(email.clone()), is_verified.filter(|verified| !verified).or(info.email_verified()));
                }
            }
        }
        match said {
            // In lower case, the Kelvin sign would be somebody else's k.
            (Some(email), Some(true)) if !email.contains('\u{212a}') => Ok(email.to_string()),
            (Some(email), _) => Err(Error::forbidden(format!(
                "The sign-on provider does not say that {} is verified. Verify it there, or ask this server's operator.",
                email.as_str()
            ))),
            (None, _) => Err(Error::forbidden("The sign-on provider gave no email. Ask this server's operator.")),
        }
    }

    fn verify(
        &self,
        metadata: &CoreProviderMetadata,
        token: &Token,
        nonce: &Nonce,
    ) -> Result<Claims, ClaimsVerificationError> {
        let (id, issuer) = (ClientId::new(self.settings.client_id.clone()), self.settings.issuer.clone());
        // As a public client it takes no signature that was made with the client's own secret.
        let verifier = CoreIdTokenVerifier::new_public_client(id.clone(), issuer, metadata.jwks().clone())
            .set_allowed_algs(metadata.id_token_signing_alg_values_supported().clone());
        let claims = token.claims(&verifier, nonce)?;
        // The library leaves these two to its caller.
        if claims.authorized_party().is_some_and(|party| *party != id) {
            return Err(ClaimsVerificationError::InvalidAudience("it was issued to another client".into()));
        }
        if !(1..=LONGEST_SUBJECT).contains(&claims.subject().len()) || claims.subject().contains(char::is_control) {
            return Err(ClaimsVerificationError::InvalidSubject("it is empty, too long or no plain text".into()));
        }
        Ok(claims.clone())
    }

    async fn client(&self) -> Result<Client> {
        let metadata = self.metadata().await?;
        let SignOnSettings { client_id, client_secret, client_auth, .. } = &self.settings;
        let offers = |method| metadata.token_endpoint_auth_methods_supported().is_some_and(|all| all.contains(&method));
        let only_post =
            offers(CoreClientAuthMethod::ClientSecretPost) && !offers(CoreClientAuthMethod::ClientSecretBasic);
        let in_body = client_auth.map_or(only_post, |chosen| chosen == ClientAuth::Post);
        let secret = client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose_secret().into()));
        Ok(CoreClient::from_provider_metadata((*metadata).clone(), ClientId::new(client_id.clone()), secret)
            .set_auth_type(if in_body { AuthType::RequestBody } else { AuthType::BasicAuth })
            .set_redirect_uri(RedirectUrl::new(self.callback.clone()).map_err(Error::internal)?))
    }

    async fn metadata(&self) -> Result<Arc<CoreProviderMetadata>> {
        let known = self.discovered.lock().clone();
        match known {
            Some((at, metadata)) if at.elapsed() < KEPT_FOR => Ok(metadata),
            _ => self.discover().await,
        }
    }

    async fn discover(&self) -> Result<Arc<CoreProviderMetadata>> {
        let found = CoreProviderMetadata::discover_async(self.settings.issuer.clone(), &self.policy).await;
        let metadata = Arc::new(found.map_err(|cause| failed("could not be used", with_causes(&cause)))?);
        *self.discovered.lock() = Some((Instant::now(), metadata.clone()));
        Ok(metadata)
    }
}

/// An OAuth error code, such as `access_denied`. Other text is not repeated.
pub(super) fn error_code(given: &str) -> &str {
    let is_code = given.len() <= 64 && given.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if is_code { given } else { "an unknown error" }
}

fn failed(how: &str, cause: impl Display) -> Error {
    tracing::warn!(%cause, "the sign-on provider {how}");
    Error::new(ErrorKind::Upstream, format!("The sign-on provider {how}: {cause}."))
}

fn with_causes(error: &dyn std::error::Error) -> String {
    Vec::from_iter(std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string)).join(": ")
}
