use std::time::Duration;

use a2a::wire::RpcError;
use http::StatusCode;
use outbound::TransferError;

use super::credential::TokenError;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error("the agent answered HTTP {status}{}", .message.as_ref().map(|said| format!(": {said}")).unwrap_or_default())]
    Status { status: StatusCode, message: Option<String>, retry_after: Option<Duration> },
    #[error("the agent refused: {0}")]
    Rpc(RpcError),
    #[error("the reply is not A2A: {0}")]
    Malformed(String),
    #[error("the stream ended before the answer did")]
    CutShort,
    #[error(transparent)]
    Token(#[from] TokenError),
}

impl CallError {
    /// What happened, without the agent's words, which may repeat the caller's.
    pub fn gist(&self) -> String {
        match self {
            Self::Status { status, .. } => format!("the agent answered HTTP {status}"),
            Self::Rpc(error) => format!("the agent refused with the code {}", error.code),
            Self::Malformed(_) => "the reply is not A2A".into(),
            Self::Transfer(_) | Self::CutShort | Self::Token(_) => self.to_string(),
        }
    }

    /// Whether the agent turned the request away in a manner that a newer card might explain.
    pub fn blames_card(&self) -> bool {
        match self {
            Self::Status { status, .. } => matches!(status.as_u16(), 300..=399 | 401 | 403..=405 | 410),
            Self::Rpc(error) => matches!(
                error.code,
                RpcError::METHOD_NOT_FOUND
                    | RpcError::UNSUPPORTED_OPERATION
                    | RpcError::CONTENT_TYPE_NOT_SUPPORTED
                    | RpcError::VERSION_NOT_SUPPORTED
            ),
            _ => false,
        }
    }

    /// Whether this may be the refusal of a context that has expired. The specification names no code for that.
    pub fn may_refuse_context(&self, context_id: &str) -> bool {
        match self {
            Self::Status { status, .. } => matches!(status.as_u16(), 400 | 404 | 410),
            // An internal error can come after the agent has acted.
            Self::Rpc(error) if error.code == RpcError::INTERNAL => error.message.contains(context_id),
            Self::Rpc(_) => !self.is_transient(),
            _ => false,
        }
    }

    /// Whether the request may have arrived although no reply did.
    pub(super) fn is_lost_connection(&self) -> bool {
        match self {
            Self::CutShort | Self::Transfer(TransferError::Connection(_) | TransferError::TimedOut) => true,
            Self::Status { status, .. } => matches!(status.as_u16(), 502 | 504),
            _ => false,
        }
    }

    /// Whether the agent, or the way to it, is in trouble that may pass.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::CutShort | Self::Transfer(TransferError::Connection(_) | TransferError::TimedOut) => true,
            Self::Status { status, .. } => status.is_server_error() || matches!(status.as_u16(), 408 | 429),
            Self::Rpc(error) => matches!(error.code, RpcError::RATE_LIMITED | RpcError::UNAVAILABLE),
            Self::Token(error) => error.is_outage(),
            Self::Transfer(_) | Self::Malformed(_) => false,
        }
    }
}
