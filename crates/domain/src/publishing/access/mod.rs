//! Permission as a value: a [`Partner`], [`KeyHolder`], [`Visitor`], [`LinkHolder`] or [`PublicReader`] comes only from
//! its check.

mod caller;
mod key_holder;
mod limits;
mod link_holder;
mod partner;
mod public_reader;
mod refusals;
mod visitor;

pub use caller::Caller;
pub use key_holder::KeyHolder;
pub(crate) use limits::{AddressLimits, LimitPeriod, Limits};
pub use link_holder::LinkHolder;
pub(crate) use partner::KEY_PREFIX;
pub use partner::{DoorRefusal, Partner};
pub use public_reader::{PublicAddress, PublicReader};
pub use visitor::{Visitor, Website};
