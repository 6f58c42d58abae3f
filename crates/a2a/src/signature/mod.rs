//! Detached JWS signatures on cards: the bytes that are signed, and signing them.

mod form;
mod signing;

pub use form::{Form, SCHEME_KINDS, canonical};
pub use signing::{BadKey, SigningKey, sign, thumbprint};
