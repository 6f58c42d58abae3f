//! The A2A protocol in revisions 0.3 and 1.0, with no database in sight.
//!
//! The protocol is modelled once ([`Task`], [`Message`], [`Part`] …) and converted at the edge, in [`wire`].

pub mod card;
pub mod client;
pub mod diff;
pub mod discovery;
pub mod outbound;
pub mod publish;
pub mod search;
pub mod select;
pub mod signature;
mod transfer;
pub mod trust;
pub mod wire;

pub use transfer::TransferError;
pub use wire::model::{
    Artifact, Content, Event, File, FileSource, Message, Part, PartRef, Revision, Role, Status, Task, TaskState,
};
