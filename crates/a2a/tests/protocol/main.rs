//! The protocol crate through its public interface. Whatever needs HTTP talks to a mock on loopback.

mod fixtures;
mod mock;

mod cards;
mod client;
mod diff;
mod discovery;
mod outbound;
mod properties;
mod replies;
mod requests;
mod search;
mod select;
mod signatures;
mod trust;
