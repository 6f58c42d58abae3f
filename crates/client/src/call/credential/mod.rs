//! What a caller shows to an agent: a key, or OAuth tokens that it obtains as it goes.

mod tokens;

use std::sync::Arc;

use http::StatusCode;
use reqwest::{RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
pub use tokens::{ClientCredentials, TokenError, Tokens};

use super::KeyPlacement;

#[derive(Clone)]
pub enum Credential {
    Key(SecretString),
    OAuth(Arc<Tokens>),
}

impl From<&str> for Credential {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl Credential {
    /// Sends the request with a key in its `placement`, or with a bearer token.
    ///
    /// A 401 means that nothing was done, and a token can be withdrawn before its time. So the request is then made once
    /// more, with a new one. `again` builds it anew, since a body with files can be sent only once.
    pub(crate) async fn send(
        &self,
        placement: &KeyPlacement,
        request: RequestBuilder,
        again: impl FnOnce() -> Option<RequestBuilder>,
    ) -> Result<reqwest::Result<Response>, TokenError> {
        let tokens = match self {
            Self::Key(key) => return Ok(placement.attach(request, key).send().await),
            Self::OAuth(tokens) => tokens,
        };
        let with_tokens = async {
            let token = tokens.current().await?;
            let sent = request.bearer_auth(token.expose_secret()).send().await;
            let is_refused = sent.as_ref().is_ok_and(|response| response.status() == StatusCode::UNAUTHORIZED);
            if is_refused
                && let Some(renewed) = tokens.in_place_of(&token).await?
                && let Some(request) = again()
            {
                return Ok(request.bearer_auth(renewed.expose_secret()).send().await);
            }
            Ok(sent)
        };
        // Boxed, so that a call with a key does not carry its size.
        Box::pin(with_tokens).await
    }
}
