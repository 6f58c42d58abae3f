//! Detached JWS signatures on cards.

mod form;
mod signing;

pub(crate) use form::canonical;
pub use signing::{BadKey, SigningKey, sign};
