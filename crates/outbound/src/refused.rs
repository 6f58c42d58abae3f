//! Why an address is not called.

use std::error::Error;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refused {
    #[error("only http and https addresses can be called")]
    Scheme,
    #[error("the address is private, loopback or link-local; the operator can allow it with --allow-outbound")]
    NotPublic,
    #[error("a host name is called through the proxy only over https; the operator can list it in --outbound-direct")]
    PlainByProxy,
    #[error("no HTTP client could be set up: {0}")]
    NoClient(String),
}

impl Refused {
    /// The refusal behind a failed request, if that is why it failed.
    pub fn behind<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Self> {
        std::iter::successors(Some(error), |&error| error.source()).find_map(|error| error.downcast_ref())
    }
}
