//! Secrets that Doorplate hands out and keeps only a hash of, and secrets of others that it keeps encrypted.

mod credential;
mod sealed;
mod vault;

pub use credential::SecretHash;
pub(crate) use credential::{Credential, Issued};
pub(crate) use sealed::Sealed;
pub use vault::{MasterKey, Vault};
