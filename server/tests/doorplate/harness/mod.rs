//! A real server on port 0, and clients for it.
//!
//! ```text
//! let (app, owner) = TestApp::with_owner().await;
//! let agent = owner.create_agent("Depot").await;
//! let link = owner.issue_link(&agent).await;
//! assert_eq!(app.get_whole(&link).await.ok()["name"], "Depot");
//! ```

mod app;
mod client;
mod door;
mod mcp;
mod owner;
mod provider;
mod receiver;
mod script;
mod search_model;
mod sql;
mod store;
mod visitor;

use std::time::{Duration, Instant};

pub use app::{PASSWORD, TestApp};
pub use client::{Client, Reply};
pub use door::{Caller, Events, answer_of, final_state, message, message_with, pieces_of, remarks_of};
pub use mcp::{McpClient, mcp_messages, mcp_result};
pub use owner::{Agent, Owner, Partner, Skill};
pub use provider::{MODEL, PROVIDER_KEY, Provider};
pub use receiver::{Post, Receiver};
pub use script::Script;
pub use search_model::{empty_hub_flag, search_model_flag, search_model_folder};
pub use store::Store;
pub use visitor::{SITE, Visitor};

/// Waits until `condition` holds, and fails the test if it has not after 30 seconds.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition().await {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
