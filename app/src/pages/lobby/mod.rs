//! The ways in. Only the server functions here, under `/cabinet/do/lobby`, can be called without a sign-in.

pub mod join;
pub mod setup;
pub mod sign_in;

use types::accounts::SHORTEST_PASSWORD;

pub fn password_rule() -> String {
    format!("At least {SHORTEST_PASSWORD} characters.")
}
