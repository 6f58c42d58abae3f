//! The A2A protocol in revisions 0.3 and 1.0.
//!
//! The protocol is modelled once ([`Task`], [`Message`], [`Part`] …) and converted at the edge, in [`wire`]. A card is
//! written by [`card`] and signed by [`signature`].

pub mod card;
pub mod signature;
pub mod wire;

pub use wire::model::{
    Artifact, Content, Event, File, FileSource, Message, Part, PartRef, Revision, Role, Status, Task, TaskState,
    parts_to_text,
};
