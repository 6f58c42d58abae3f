//! The A2A protocol in revisions 0.3 and 1.0, with no database in sight.
//!
//! The protocol is modelled once ([`Task`], [`Message`], [`Part`] …) and converted at the edge, in [`wire`].

pub mod card;
pub mod diff;
pub mod outbound;
pub mod publish;
pub mod search;
pub mod signature;
pub mod wire;

pub use wire::model::{
    Artifact, Content, Event, File, FileSource, Message, Part, PartRef, Revision, Role, Status, Task, TaskState,
};
