//! What every server function shares.
//!
//! Each is declared with `#[server(prefix = "/cabinet/do", endpoint = "…")]`, takes its caller from [`visit`], calls
//! `domain` once and returns a [`Reply`]. The server turns a [`Refusal`] into its HTTP status.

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
    outcome::{Insert, Outcome},
    visit::{Arrival, Visit},
};

pub type Reply = Result<Outcome, Refusal>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Refusal(pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl FromServerFnError for Refusal {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(cause: ServerFnErrorErr) -> Self {
        Self(Error::new(ErrorKind::Invalid, format!("The form could not be read ({cause}). Reload the page.")))
    }
}

/// Whoever called, signed in or not.
pub(crate) fn arrival() -> Arrival {
    expect_context()
}

pub(crate) fn visit() -> Result<Visit, Error> {
    arrival().visit().ok_or_else(signed_out)
}

pub fn signed_out() -> Error {
    Error::new(ErrorKind::Unauthenticated, "You are signed out. Sign in again in another tab, then try once more.")
}

impl Outcome {
    pub(crate) fn inserting<V: IntoView + 'static>(self, slot: &str, view: impl FnOnce() -> V) -> Self {
        Self { insert: Some(Insert { slot: slot.into(), html: render(|| view().into_any()) }), ..self }
    }
}
