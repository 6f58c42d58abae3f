//! JSON-RPC as both revisions spell it.
//!
//! ```
//! let request = Request::parse(body, version)?;             // a `BadRequest` says where to reply, too
//! let mut out = Vec::new();
//! request.reply.sent(&mut out, &task);                      // in the caller's revision, with the caller's id
//! ```
//!
//! This is the door's hot path: requests are read into typed structs and replies are written through borrowed views.

mod error;
mod events;
mod fields;
mod large_files;
pub mod limits;
pub(crate) mod model;
mod params;
mod push;
mod read;
mod reply;
mod request;
mod spelled;

pub use error::{RpcError, abridged};
pub use events::EventWriter;
pub use large_files::{LargeFiles, Spliced};
pub use params::{ListParams, SendParams};
pub use push::{PushAction, PushCall, PushConfig, PushMethod, PushResult};
pub use reply::{ReplyTo, RequestId, TaskPage};
pub use request::{BadRequest, Call, Method, Request};
pub use spelled::Spelled;

/// The header in which a client may name its revision.
pub const VERSION_HEADER: &str = "a2a-version";

/// The header that lists the extensions of a request or a reply, in 1.0 and in 0.3.
pub const EXTENSIONS_HEADERS: [&str; 2] = ["a2a-extensions", "x-a2a-extensions"];
