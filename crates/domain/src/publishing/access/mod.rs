//! Permission as a value: a [`Partner`], [`LinkHolder`] or [`PublicReader`] comes only from its check.

mod link_holder;
mod partner;
mod public_reader;
mod refusals;

pub use link_holder::LinkHolder;
pub use partner::{DoorRefusal, Partner};
pub use public_reader::{PublicAddress, PublicReader};
