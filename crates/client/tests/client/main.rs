//! The crate through its public interface. Whatever needs HTTP talks to a mock on loopback.

mod fixtures;
mod mock;

mod call;
mod cards;
mod diff;
mod discovery;
mod http_json;
mod properties;
mod routes;
mod select;
mod signatures;
mod trust;
