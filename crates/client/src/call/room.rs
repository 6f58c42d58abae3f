//! Reading a reply only as fast as there is memory for it.

use std::sync::Arc;

use futures::future::BoxFuture;
use outbound::TransferError;
use reqwest::Response;

/// The most bytes in one reply or one event. A task can hold the largest file in each direction, in base64.
pub const MAX_REPLY_BYTES: usize = 72 << 20;
const QUICKLY_PARSED: usize = 32 << 10;

/// Whoever counts the memory that a client's replies take.
pub trait Room: Send + Sync {
    /// Waits until the reply or event that is being read may take `bytes` in all.
    fn make_for(&self, bytes: usize) -> BoxFuture<'_, ()>;
    /// Called when a large one has arrived whole.
    fn before_parsing(&self, bytes: usize) -> BoxFuture<'_, ()>;
}

/// None for a client that waits for nobody.
#[derive(Clone, Default)]
pub(super) struct Counted(pub Option<Arc<dyn Room>>);

impl Counted {
    pub async fn make_for(&self, bytes: usize) {
        if let Some(room) = &self.0 {
            room.make_for(bytes).await;
        }
    }

    pub async fn before_parsing(&self, bytes: usize) {
        if let Some(room) = self.0.as_ref().filter(|_| bytes > QUICKLY_PARSED) {
            room.before_parsing(bytes).await;
        }
    }

    pub async fn body(&self, response: Response, limit: usize) -> Result<Vec<u8>, TransferError> {
        let body = outbound::body_as_allowed(response, limit, |bytes| self.make_for(bytes)).await?;
        self.before_parsing(body.len()).await;
        Ok(body)
    }
}
