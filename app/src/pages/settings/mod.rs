//! The settings of the account, the team and the server.

pub mod account;
pub mod alerts;
pub mod audit;
mod authenticator;
mod invitations;
pub mod member;
pub mod models;
mod operator;
pub mod server;
mod sign_on;
pub mod team;
mod team_deletion;
pub mod tokens;
