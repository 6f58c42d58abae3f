//! OAuth's client credentials grant, with one token kept for all calls.

use std::time::Duration;

use futures::future::BoxFuture;
use http::StatusCode;
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, HttpRequest, HttpResponse, RequestTokenError, Scope,
    TokenResponse, TokenUrl,
    basic::{BasicClient, BasicErrorResponse},
};
use outbound::{Policy, TransferError};
use secrecy::{ExposeSecret, SecretString};
use tokio::{sync::Mutex, time::Instant};
use url::Url;

const RENEW_BEFORE: Duration = Duration::from_secs(60);
/// For a token whose server names no lifetime.
const ASSUMED_LIFETIME: Duration = Duration::from_secs(300);
const LONGEST_LIFETIME: Duration = Duration::from_secs(86_400);
/// Token servers limit their rate and some bill by the token. After a failure, or after a new token was refused
/// too, none is asked for this long.
const PAUSE: Duration = Duration::from_secs(5);
/// How long calls wait for a renewal while the token that is held still serves.
const EARLY_PATIENCE: Duration = Duration::from_secs(2);
const LONGEST_QUOTE: usize = 300;

pub struct ClientCredentials {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: SecretString,
    pub scope: Option<String>,
    /// Auth0 names the API by this, and not by a scope.
    pub audience: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    #[error("no token could be obtained: {0}")]
    Transfer(#[from] TransferError),
    #[error("the token server answered HTTP {0}")]
    Status(StatusCode),
    #[error("the token server refused: {0}")]
    Refused(String),
    #[error("the token server's reply is not that of OAuth 2.0")]
    Malformed,
}

impl TokenError {
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Transfer(error) => matches!(error, TransferError::TimedOut | TransferError::Connection(_)),
            Self::Status(status) => status.is_server_error() || matches!(status.as_u16(), 408 | 429),
            Self::Refused(_) | Self::Malformed => false,
        }
    }
}

pub struct Tokens {
    client: ClientCredentials,
    http: TokenServerClient,
    /// Held during a renewal, so that calls which arrive together share one.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    held: Option<Token>,
    failure: Option<(Instant, TokenError)>,
    replaced_at: Option<Instant>,
    /// Servers differ in where they take the secret. This is the way that last worked.
    has_secret_in_body: bool,
}

struct Token {
    secret: SecretString,
    renew_at: Instant,
    expires_at: Instant,
}

impl Tokens {
    pub fn new(client: ClientCredentials, policy: Policy) -> Self {
        Self { client, http: TokenServerClient(policy), state: Mutex::default() }
    }

    /// Near its end a token is renewed. If that fails, it serves for as long as it lasts.
    pub async fn current(&self) -> Result<SecretString, TokenError> {
        let state = &mut *self.state.lock().await;
        if let Some(held) = state.held.as_ref().filter(|held| Instant::now() < held.renew_at) {
            return Ok(held.secret.clone());
        }
        let lasts = state.held.as_ref().is_some_and(|held| Instant::now() + EARLY_PATIENCE < held.expires_at);
        let renewed = match lasts {
            true => tokio::time::timeout(EARLY_PATIENCE, self.renew(state)).await,
            false => Ok(self.renew(state).await),
        };
        let renewed = renewed
            .unwrap_or_else(|_| Err(state.failure.insert((Instant::now(), TransferError::TimedOut.into())).1.clone()));
        renewed.or_else(|error| {
            let lasting = state.held.as_ref().filter(|held| Instant::now() < held.expires_at);
            lasting.map(|held| held.secret.clone()).ok_or(error)
        })
    }

    /// Another token than the one that the agent refused. None if a new one has just been tried.
    pub(super) async fn in_place_of(&self, refused: &SecretString) -> Result<Option<SecretString>, TokenError> {
        let state = &mut *self.state.lock().await;
        if let Some(held) = state.held.as_ref().filter(|held| held.secret.expose_secret() != refused.expose_secret()) {
            return Ok(Some(held.secret.clone()));
        }
        if state.replaced_at.is_some_and(|at| at.elapsed() < PAUSE) {
            return Ok(None);
        }
        let renewed = self.renew(state).await?;
        state.replaced_at = Some(Instant::now());
        Ok(Some(renewed))
    }

    async fn renew(&self, state: &mut State) -> Result<SecretString, TokenError> {
        if let Some((_, error)) = state.failure.as_ref().filter(|(at, _)| at.elapsed() < PAUSE) {
            return Err(error.clone());
        }
        let mut obtained = self.request(state.has_secret_in_body).await;
        if obtained.as_ref().is_err_and(|error| !error.is_outage())
            && let Ok(token) = self.request(!state.has_secret_in_body).await
        {
            (obtained, state.has_secret_in_body) = (Ok(token), !state.has_secret_in_body);
        }
        state.failure = obtained.as_ref().err().map(|error| (Instant::now(), error.clone()));
        Ok(state.held.insert(obtained?).secret.clone())
    }

    async fn request(&self, has_secret_in_body: bool) -> Result<Token, TokenError> {
        let ClientCredentials { token_url, client_id, client_secret, scope, audience } = &self.client;
        let client = BasicClient::new(ClientId::new(client_id.clone()))
            .set_client_secret(ClientSecret::new(client_secret.expose_secret().into()))
            .set_auth_type(if has_secret_in_body { AuthType::RequestBody } else { AuthType::BasicAuth })
            .set_token_uri(TokenUrl::from_url(token_url.clone()));
        let request = client.exchange_client_credentials().add_scopes(scope.clone().map(Scope::new));
        let request = audience.iter().fold(request, |request, audience| request.add_extra_param("audience", audience));

        let asked_at = Instant::now();
        let reply = request.request_async(&self.http).await.map_err(|error| match error {
            RequestTokenError::Request(error) => error,
            RequestTokenError::ServerResponse(refusal) => TokenError::Refused(self.quote(&refusal)),
            RequestTokenError::Parse(..) | RequestTokenError::Other(_) => TokenError::Malformed,
        })?;
        let lifetime = reply.expires_in().unwrap_or(ASSUMED_LIFETIME).min(LONGEST_LIFETIME);
        let expires_at = asked_at + lifetime;
        let renew_at = expires_at - RENEW_BEFORE.min(lifetime / 2);
        Ok(Token { secret: reply.access_token().secret().as_str().into(), renew_at, expires_at })
    }

    /// One short line without the secret.
    fn quote(&self, refusal: &BasicErrorResponse) -> String {
        let said = refusal.to_string().replace(self.client.client_secret.expose_secret(), "[secret]");
        said.lines().next().unwrap_or_default().trim_end_matches('.').chars().take(LONGEST_QUOTE).collect()
    }
}

/// The library keeps a reply's status to itself, and only that tells an outage from a refusal.
struct TokenServerClient(Policy);

impl<'c> AsyncHttpClient<'c> for TokenServerClient {
    type Error = TokenError;
    type Future = BoxFuture<'c, Result<HttpResponse, TokenError>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async {
            let reply = self.0.call(request).await?;
            let has_verdict = matches!(reply.status().as_u16(), 200 | 400 | 401 | 403);
            if has_verdict { Ok(reply) } else { Err(TokenError::Status(reply.status())) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_token_that_still_serves_is_used_while_its_server_is_silent() {
        let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let token_url = format!("http://{}/token", silent.local_addr().unwrap()).parse().unwrap();
        let client = ClientCredentials {
            token_url,
            client_id: "door".into(),
            client_secret: "secret".into(),
            scope: None,
            audience: None,
        };
        let (tokens, now) = (Tokens::new(client, Policy::anywhere()), Instant::now());
        tokens.state.lock().await.held =
            Some(Token { secret: "held".into(), renew_at: now, expires_at: now + LONGEST_LIFETIME });

        let current = tokio::time::timeout(EARLY_PATIENCE * 4, tokens.current()).await;
        assert_eq!(current.unwrap().unwrap().expose_secret(), "held");
        assert!(tokens.state.lock().await.failure.is_some());
    }
}
