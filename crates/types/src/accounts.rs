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
