//! The authorization server, for partners whose software takes no key.
//!
//! Only a consent is a row, and only a signed-in partner makes one. A client's registration, a code and every token are
//! sealed and handed out, so a stranger can store nothing. No address that a client names is ever fetched.

pub mod authorization;
pub mod clients;
pub mod consents;
mod error;
mod redirects;
pub mod resources;
pub mod tokens;

pub use error::OauthError;
