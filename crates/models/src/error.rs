//! How a call to a provider can go wrong.

use std::time::Duration;

use outbound::{EventError, Refused, TransferError};
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

/// What the provider said is unchecked here, and may echo the key. `Provider::describe` makes it safe to show.
#[derive(Debug, thiserror::Error)]
pub enum ProviderError {
    #[error("answered {status}: {message}")]
    Status { status: StatusCode, message: String, may_pass: bool, retry_after: Option<Duration> },
    #[error("was not called: {0}")]
    Forbidden(Refused),
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("stalled: it sent nothing in the time allowed")]
    Stalled,
    #[error("ended its stream before the answer was complete")]
    Cut,
    #[error("reported an error in its stream: {message}")]
    Reported { message: String, may_pass: bool },
    #[error("does not speak this protocol at that address: {0}")]
    Unreadable(String),
    #[error("stopped the answer early, giving the reason “{0}”")]
    OutOfTokens(String),
    #[error("stopped the answer early, giving the reason “{0}”")]
    Stopped(String),
    #[error("was still writing after about {0} tokens, which is the cap")]
    PastCap(i64),
    #[error("declined to answer: {0}")]
    Declined(String),
    #[error("said that the model calls a tool, and sent no call")]
    LostToolCall,
    #[error("sent more than {0}")]
    TooMuch(String),
}

/// The `type`, `code` or `status` of errors that pass, at OpenAI, Anthropic and Google.
const PASSING: [&str; 8] = [
    "server_error",
    "server_is_overloaded",
    "rate_limit_exceeded",
    "api_error",
    "overloaded_error",
    "rate_limit_error",
    "timeout_error",
    "UNAVAILABLE",
];

/// From here on, an error quotes the request or the model.
const ECHOES: [&str; 4] = ["raw=", "'input':", "\"input\":", "input_value="];
const WINDOW_WORDS: [&str; 7] = [
    "context length",
    "context size",
    "context window",
    "context limit",
    "`inputs` tokens",
    "prompt is too long",
    "input token count",
];

impl ProviderError {
    /// What the provider did, without its words, which may repeat the caller's.
    pub fn gist(&self) -> String {
        let did = match self {
            Self::Status { status, .. } => format!("answered {status}"),
            Self::Reported { .. } => "reported an error in its stream".into(),
            Self::Unreadable(_) => "does not speak this protocol at that address".into(),
            Self::OutOfTokens(_) => "stopped the answer at its cap of tokens".into(),
            Self::Stopped(_) => "stopped the answer early".into(),
            Self::Declined(_) => "declined to answer".into(),
            Self::Forbidden(_) | Self::Unreachable(_) | Self::Stalled | Self::Cut => self.to_string(),
            Self::PastCap(_) | Self::LostToolCall | Self::TooMuch(_) => self.to_string(),
        };
        format!("The provider {did}.")
    }

    /// Whether the same call could succeed in a moment. A stalled one may still be running up a bill.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Status { may_pass, .. } | Self::Reported { may_pass, .. } => *may_pass,
            Self::Unreachable(_) | Self::Cut => true,
            _ => false,
        }
    }

    /// Whether no model read the request, provided that nothing else came.
    pub fn was_not_read(&self) -> bool {
        use ProviderError::{Forbidden, Reported, Status, Unreachable, Unreadable};
        matches!(self, Status { .. } | Forbidden(_) | Unreachable(_) | Unreadable(_) | Reported { .. })
    }

    /// Whether the request, with its cap, did not fit the model's window.
    pub fn is_about_window(&self) -> bool {
        self.complaint().is_some_and(|complaint| WINDOW_WORDS.iter().any(|words| complaint.contains(words)))
    }

    /// What the provider holds against the request, in lower case, and without the words that a caller could choose.
    pub(crate) fn complaint(&self) -> Option<String> {
        let Self::Status { status, message, .. } = self else { return None };
        let mut complaint = message.to_lowercase();
        complaint.truncate(ECHOES.iter().filter_map(|echo| complaint.find(echo)).min().unwrap_or(complaint.len()));
        // OpenRouter refuses tools with a 404, and llama.cpp with a 500. Any other 500 may quote the model.
        let is_refusal = matches!(status.as_u16(), 400 | 404 | 422) || complaint.starts_with("tools param requires");
        is_refusal.then_some(complaint)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        if let Self::Status { retry_after, .. } = self { *retry_after } else { None }
    }

    pub(crate) fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let json = serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        // Gemini puts its error in a list.
        let json = json.get(0).unwrap_or(&json);
        let header = |name: &str| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
        let mut details = json["error"]["details"].as_array().into_iter().flatten();
        let in_body = details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok());
        let seconds = header("retry-after-ms").map(|millis| millis / 1_000.0).or(header("retry-after")).or(in_body);
        let is_unpaid = labels(&json["error"]).any(|label| label == "insufficient_quota");
        let message = message_in(json);
        // OpenAI's chat completions say so, with a 400, of a model that spent the cap on reasoning.
        if message.starts_with("Could not finish the message because max_tokens") {
            return Self::OutOfTokens(message);
        }
        Self::Status {
            status,
            message,
            may_pass: status_may_pass(status.as_u16().into()) && !is_unpaid,
            retry_after: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        }
    }

    /// The error that an event or a reply with status 200 holds, if any.
    pub(crate) fn reported_in(event: &Value) -> Option<Self> {
        let error = match &event["error"] {
            Value::Null if event["type"] == "error" || event["object"] == "error" => event,
            Value::Null | Value::Bool(false) => return None,
            error => error,
        };
        let may_pass =
            error["code"].as_u64().is_some_and(status_may_pass) || labels(error).any(|label| PASSING.contains(&label));
        Some(Self::Reported { message: message_in(event), may_pass })
    }

    pub(crate) fn of_sending(error: reqwest::Error) -> Self {
        match (error.is_connect(), error.into()) {
            (true, TransferError::Connection(cause)) => Self::Unreachable(cause),
            (true, TransferError::TimedOut) => Self::Unreachable("connecting timed out".into()),
            (_, error) => error.into(),
        }
    }
}

impl From<TransferError> for ProviderError {
    fn from(error: TransferError) -> Self {
        match error {
            TransferError::Refused(refused) => Self::Forbidden(refused),
            TransferError::TimedOut => Self::Stalled,
            TransferError::Connection(_) => Self::Cut,
            TransferError::TooLarge(limit) => Self::TooMuch(format!("the {} MiB that are read", limit >> 20)),
        }
    }
}

impl From<EventError> for ProviderError {
    fn from(error: EventError) -> Self {
        match error {
            EventError::Transfer(error) => error.into(),
            EventError::Malformed(cause) => Self::Unreadable(cause),
        }
    }
}

fn status_may_pass(status: u64) -> bool {
    matches!(status, 408 | 429 | 500..600)
}

fn labels(error: &Value) -> impl Iterator<Item = &str> {
    ["type", "code", "status"].into_iter().filter_map(|field| error[field].as_str())
}

fn message_in(body: &Value) -> String {
    let text = |at: &str| body.pointer(at)?.as_str();
    let message = ["/error/message", "/error", "/message", "/detail", ""].into_iter().find_map(text);
    let message = message.map_or_else(|| body.to_string(), Into::into);
    // OpenRouter's own message is only “Provider returned error”.
    match text("/error/metadata/raw") {
        Some(raw) => {
            let inner = serde_json::from_str(raw).ok().filter(Value::is_object);
            format!("{message}: {}", inner.map_or_else(|| raw.into(), |inner| message_in(&inner)))
        }
        None => message,
    }
}
