//! One SeaORM entity per table.

pub mod agent;
pub mod attachment;
pub mod audit;
pub mod connection;
pub mod conversation;
pub mod grant;
pub mod installation;
pub mod job;
pub mod link;
pub mod membership;
pub mod meter;
pub mod note;
pub mod partner;
pub mod replica;
pub mod skill;
pub mod skill_extras;
pub mod skill_reference;
pub mod task;
pub mod team;
pub mod token;
pub mod usage;
pub mod user;
