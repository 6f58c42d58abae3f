//! What people type to get in. None of it is `Debug`, since it holds passwords.

use serde::{Deserialize, Serialize};

pub const SHORTEST_PASSWORD: usize = 8;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Credentials {
    pub email: String,
    pub password: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// From the address that the server printed.
    pub token: String,
    pub email: String,
    pub password: String,
    pub team: String,
    /// Whether to add an agent whose skills it can answer from at once.
    pub sample_agent: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PasswordChange {
    pub current_password: String,
    pub new_password: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AuthenticatorState {
    /// The account signs on at the provider, whose second factor is its own affair.
    NoPassword,
    Off,
    /// It has a key, and waits for the app's first code.
    Unconfirmed,
    On {
        recovery_codes: i64,
    },
}

/// What an authenticator app is set up with. It is shown once.
pub struct AuthenticatorKey {
    /// In base32, for typing.
    pub key: String,
    /// A `data:` address of the picture to scan.
    pub qr_code: String,
}

/// The query with which the provider of single sign-on sends a browser back.
pub struct SignOnReply<'a> {
    pub state: Option<&'a str>,
    pub code: Option<&'a str>,
    pub issuer: Option<&'a str>,
    pub error: Option<&'a str>,
}
