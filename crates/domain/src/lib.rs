//! Doorplate's rules, grouped by subject.
//!
//! A transport checks a credential through [`access`], which yields a `Member`, `Partner` or `LinkHolder`, and passes
//! that to one function here. Settings change only through [`change::Change`].

pub mod access;
pub mod accounts;
pub mod agents;
mod app;
pub mod audit;
mod batch;
mod cache;
pub mod cards;
pub mod change;
pub mod chat;
pub mod connections;
pub mod conversations;
mod days;
pub mod db;
pub mod directory;
pub mod door;
mod edits;
pub mod engines;
mod jobs;
pub mod links;
pub mod notes;
pub mod overview;
pub mod paging;
pub mod partners;
pub mod profile;
pub mod readers;
pub mod rows;
pub mod secrets;
pub mod sessions;
mod settings;
pub mod setup;
pub mod signing;
pub mod skill_files;
pub mod skills;
pub mod stamps;
pub mod teams;
pub mod text;
pub mod tokens;
pub mod turns;
pub mod usage;

pub use app::App;
pub use settings::{PublicUrl, Settings};
pub use types::{Error, ErrorKind, Result};
