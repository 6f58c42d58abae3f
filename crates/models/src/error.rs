//! How a call to a provider can go wrong.

use std::{error::Error, time::Duration};

use genai::webc;
use outbound::Refused;
use reqwest::{
    StatusCode,
    header::{HeaderMap, RETRY_AFTER},
};
use serde_json::Value;

/// What the provider said is unchecked here, and may echo the key. `Provider::describe` makes it safe to show.
#[derive(Debug, thiserror::Error)]
pub enum ProviderError {
    #[error("answered {status}: {message}")]
    Status { status: StatusCode, message: String, retry_after: Option<Duration> },
    #[error("was not called: {0}")]
    Forbidden(Refused),
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("stalled: it sent nothing in the time allowed")]
    Stalled,
    #[error("ended its stream before the answer was complete")]
    Cut,
    #[error("reported an error in its stream: {0}")]
    Reported(String),
    #[error("does not speak this protocol at that address: {0}")]
    Unreadable(String),
    #[error("stopped the answer early, giving the reason “{0}”")]
    Stopped(String),
    #[error("sent more than the {0} bytes that one turn may write")]
    TooMuch(usize),
}

impl ProviderError {
    /// Whether the same call could succeed in a moment. A stalled one may still be running up a bill.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Status { status, .. } => status.is_server_error() || matches!(status.as_u16(), 408 | 429),
            Self::Unreachable(_) | Self::Cut | Self::Reported(_) => true,
            _ => false,
        }
    }

    /// Whether no model ever read the request.
    pub fn was_not_read(&self) -> bool {
        matches!(self, Self::Status { .. } | Self::Forbidden(_) | Self::Unreachable(_))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        if let Self::Status { retry_after, .. } = self { *retry_after } else { None }
    }

    fn of_status(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let retry_after = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let message = serde_json::from_str(body).map_or_else(|_| body.into(), |body| message_in(&body));
        Self::Status { status, message, retry_after: retry_after.map(Duration::from_secs) }
    }

    fn of_transport(error: &(dyn Error + 'static)) -> Self {
        if let Some(refused) = Refused::behind(error) {
            return Self::Forbidden(refused.clone());
        }
        let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string();
        match error.downcast_ref::<reqwest::Error>() {
            Some(error) if error.is_connect() => Self::Unreachable(root),
            Some(_) => Self::Cut,
            None if error.is::<webc::StreamTimeout>() => Self::Stalled,
            None => Self::Unreadable(root),
        }
    }
}

/// Takes the errors apart instead of printing them, since some print the whole request.
impl From<genai::Error> for ProviderError {
    fn from(error: genai::Error) -> Self {
        use genai::Error::{ChatResponse, HttpError, StreamParse, WebAdapterCall, WebStream};
        match error {
            HttpError { status, headers, body, .. }
            | WebAdapterCall { webc_error: webc::Error::ResponseFailedStatus { status, headers, body }, .. } => {
                Self::of_status(status, &headers, &body)
            }
            WebAdapterCall { webc_error: webc::Error::Reqwest(error), .. } => Self::of_transport(&error),
            WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => (*inner).into(),
                Err(error) => Self::of_transport(&*error),
            },
            ChatResponse { body, .. } => Self::Reported(message_in(&body)),
            StreamParse { serde_error, .. } if serde_error.is_eof() => Self::Cut,
            StreamParse { .. } | WebAdapterCall { .. } => Self::Unreadable("its reply is not JSON".into()),
            _ => Self::Unreadable("its reply has another shape".into()),
        }
    }
}

fn message_in(body: &Value) -> String {
    let message =
        ["/error/message", "/error", "/message", "/detail", ""].iter().find_map(|at| body.pointer(at)?.as_str());
    message.map_or_else(|| body.to_string(), Into::into)
}
