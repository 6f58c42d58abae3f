//! The settings of the account, the team and the server.

pub mod account;
pub mod audit;
mod invitations;
pub mod member;
pub mod models;
pub mod server;
pub mod team;
pub mod tokens;
