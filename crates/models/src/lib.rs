//! Model providers behind one stream of events.
//!
//! ```text
//! let mut reply = provider.stream(model, &request, &tools, features).await?;
//! loop { match reply.next().await? { Event::Text(piece) => …, Event::End(end) => break, … } }
//! ```

mod error;
mod features;
mod protocol;
mod provider;
mod reply;
mod request;
mod think;
mod tool_calls;

pub use error::ProviderError;
pub use features::RequestFeatures;
pub use protocol::Protocol;
pub use provider::Provider;
pub use reply::{End, Event, ReplyStream, TokenCounts};
pub use request::{Request, Tool, ToolCall, ToolRequest};
