//! Permission as a value: a [`Partner`], [`KeyHolder`], [`Visitor`], [`LinkHolder`] or [`PublicReader`] comes only from
//! its check.

mod caller;
mod key_holder;
mod limits;
mod link_holder;
mod partner;
mod proof;
mod public_reader;
mod refusals;
mod visitor;

pub use caller::Caller;
pub use key_holder::KeyHolder;
pub(crate) use limits::{AddressLimits, LimitPeriod, Limits};
pub use link_holder::LinkHolder;
pub use partner::{DoorRefusal, Partner};
pub use proof::is_access_token;
pub(crate) use proof::{Audience, KEY_PREFIX, TOKEN_LIFETIME, TokenBounds, consent_of_token, is_key_of};
pub use public_reader::{PublicAddress, PublicReader};
pub use visitor::{Visitor, Website};
