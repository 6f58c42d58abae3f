//! Detached JWS signatures on cards: making ours, and checking other people's.

mod form;
mod keys;
mod signing;
mod verify;

pub use form::Form;
pub(crate) use form::canonical;
pub use keys::{MAX_KEYS, NoKeys, PublicKey};
pub use signing::{BadKey, SigningKey, sign};
pub use verify::{Entry, MAX_SIGNATURES, Outcome, Verification, verify};
