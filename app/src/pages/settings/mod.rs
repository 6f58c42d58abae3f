//! The settings of the account, the team and the server.

pub mod account;
pub mod alerts;
pub mod audit;
mod invitations;
pub mod member;
pub mod models;
mod operator;
pub mod server;
pub mod team;
mod team_deletion;
pub mod tokens;
