//! What every server function shares.
//!
//! Each is declared with `#[server(prefix = "", endpoint = "…")]`, takes its caller from `member_request`, calls
//! `domain` once and returns an [`ActionResult`]. The prefix is empty because the address that a form posts to is built
//! from the page's team and the endpoint. The server turns an [`ActionError`] into its HTTP status.

use leptos::{
    prelude::*,
    server_fn::{
        codec::JsonEncoding,
        error::{FromServerFnError, ServerFnErrorErr},
    },
};
use serde::{Deserialize, Serialize};
use types::{Error, ErrorKind};

use crate::{
    document::render,
    href::Href,
    page_update::{Insert, PageUpdate},
    request::{MemberRequest, PartnerRequest, RequestContext},
};

pub type ActionResult = Result<PageUpdate, ActionError>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ActionError(pub Error);

impl From<Error> for ActionError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl FromServerFnError for ActionError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(cause: ServerFnErrorErr) -> Self {
        Self(Error::new(ErrorKind::Invalid, format!("The form could not be read ({cause}). Reload the page.")))
    }
}

/// Whoever called, signed in or not.
pub(crate) fn request_context() -> RequestContext {
    expect_context()
}

/// The caller in the team that the form's address names. A function under `auth/` has none.
pub(crate) fn member_request() -> Result<MemberRequest, Error> {
    use_context().ok_or_else(|| Error::internal("a server function outside any team asked for its team"))
}

/// The caller of a function under `partner/`.
pub(crate) fn partner_request() -> Result<PartnerRequest, Error> {
    use_context().ok_or_else(signed_out)
}

pub fn signed_out() -> Error {
    Error::new(ErrorKind::Unauthenticated, "You are signed out. Sign in again in another tab, then try once more.")
}

impl PageUpdate {
    pub(crate) fn go_to(self, destination: impl Into<Href>) -> Self {
        Self { destination: Some(destination.into().to_string()), ..self }
    }

    pub(crate) fn inserting<V: IntoView + 'static>(self, slot: &str, view: impl FnOnce() -> V) -> Self {
        let team = with_context(|request: &MemberRequest| request.team);
        Self { insert: Some(Insert { slot: slot.into(), html: render(team, || view().into_any()) }), ..self }
    }
}
