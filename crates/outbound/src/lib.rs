//! Which addresses the server may call, and HTTP clients that keep to it.
//!
//! ```
//! let policy = Policy::allowing(ranges);                   // once; clones share their connections
//! let client = policy.trusting(&saved_by_operator).client_for(&url)?;
//! ```

mod addresses;
mod events;
mod oauth;
mod policy;
mod proxy;
mod refused;
mod transfer;

pub use addresses::permits;
pub use events::{Chunks, EventError, Sse, chunks, events_as_allowed, events_within};
pub use policy::Policy;
pub use proxy::Proxy;
pub use refused::Refused;
pub use transfer::{TransferError, body_as_allowed, body_within};
