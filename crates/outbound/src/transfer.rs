//! Reading a reply within a limit, and errors that hold no address.

use std::error::Error;

use crate::refused::Refused;

/// A request that failed below HTTP. An address can be a secret, so none is ever quoted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TransferError {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error("no answer came in time")]
    TimedOut,
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("the reply is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
}

impl From<reqwest::Error> for TransferError {
    fn from(error: reqwest::Error) -> Self {
        if let Some(refused) = Refused::behind(&error) {
            return refused.clone().into();
        }
        if error.is_timeout() {
            return Self::TimedOut;
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        Self::Connection(causes.last().unwrap_or(&error).to_string())
    }
}

impl From<tokio::time::error::Elapsed> for TransferError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::TimedOut
    }
}

pub async fn body_within(response: reqwest::Response, limit: usize) -> Result<Vec<u8>, TransferError> {
    body_as_allowed(response, limit, |_| std::future::ready(())).await
}

/// Waits for `allow`, with the bytes so far, before it keeps each chunk.
pub async fn body_as_allowed<Allowed: Future>(
    mut response: reqwest::Response,
    limit: usize,
    allow: impl Fn(usize) -> Allowed,
) -> Result<Vec<u8>, TransferError> {
    let announced = response.content_length().and_then(|length| usize::try_from(length).ok());
    let mut body = Vec::with_capacity(announced.unwrap_or(0).min(limit));
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(TransferError::TooLarge(limit));
        }
        allow(body.len() + chunk.len()).await;
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
