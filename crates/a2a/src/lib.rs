//! The A2A protocol in revisions 0.3 and 1.0.
//!
//! The protocol is modelled once ([`Task`], [`Message`], [`Part`] …) and converted at the edge, in [`wire`]. A card is
//! written by [`card`] and signed by [`signature`].

pub mod artifacts;
pub mod card;
mod metadata;
pub mod modes;
pub mod plain;
pub mod signature;
pub mod wire;

pub use metadata::{merge_metadata, retain_metadata};
pub use raw_json::{Json, View};
pub use wire::model::{
    Artifact, ArtifactUpdate, Content, Event, Message, Part, Revision, Role, Status, Task, TaskState,
};
