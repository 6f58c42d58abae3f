//! Permission as a value: a [`Member`], [`Partner`] or [`LinkHolder`] comes only from its check.

mod link_holder;
mod member;
mod partner;
mod refusals;

use std::net::IpAddr;

pub use link_holder::LinkHolder;
pub use member::Member;
pub(crate) use partner::KnownPartner;
pub use partner::{DoorRefusal, KEY_PREFIX, Partner};

/// Where a request came from, behind any trusted proxy. The server puts it in every request's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientAddress(pub IpAddr);
