use crate::{Error, ErrorKind};

/// An error with the code that OAuth has for it.
#[derive(Clone, Debug)]
pub struct OauthError {
    pub code: &'static str,
    pub error: Error,
}

impl OauthError {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, error: Error::new(ErrorKind::Invalid, message) }
    }

    /// The same for every cause, which only the log is told.
    pub(super) fn unknown_client() -> Self {
        let message = "The client is unknown or its secret is wrong. For a partner, client_id is the middle part of a \
            working key and client_secret is the whole key, sent from one of its networks.";
        Self { code: "invalid_client", error: Error::new(ErrorKind::Unauthenticated, message) }
    }

    pub(super) fn missing(parameter: &str) -> Self {
        Self::new("invalid_request", format!("The request has no {parameter}."))
    }

    pub fn status(&self) -> u16 {
        if self.error.kind == ErrorKind::Invalid { 400 } else { self.error.kind.status() }
    }
}

impl From<Error> for OauthError {
    fn from(error: Error) -> Self {
        let is_passing = matches!(error.kind, ErrorKind::Throttled | ErrorKind::Unavailable);
        Self { code: if is_passing { "temporarily_unavailable" } else { "server_error" }, error }
    }
}

impl From<sea_orm::DbErr> for OauthError {
    fn from(cause: sea_orm::DbErr) -> Self {
        Error::from(cause).into()
    }
}

impl From<OauthError> for Error {
    fn from(refusal: OauthError) -> Self {
        refusal.error
    }
}
