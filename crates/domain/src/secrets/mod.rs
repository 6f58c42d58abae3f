//! Secrets that Doorplate hands out and keeps only a hash of, and secrets of others that it keeps encrypted.

mod credential;
mod vault;

pub use credential::{Credential, Issued, SecretHash};
pub use vault::{MasterKey, Vault};
