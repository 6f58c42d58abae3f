//! Permission as a value: a [`Partner`], [`Visitor`], [`LinkHolder`] or [`PublicReader`] comes only from its check.

mod caller;
mod limits;
mod link_holder;
mod partner;
mod public_reader;
mod refusals;
mod visitor;

pub use caller::Caller;
pub(crate) use limits::{AddressLimits, LimitPeriod, Limits};
pub use link_holder::LinkHolder;
pub use partner::{DoorRefusal, Partner};
pub use public_reader::{PublicAddress, PublicReader};
pub use visitor::{Visitor, Website};
