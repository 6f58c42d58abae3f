//! Reading a streamed reply within limits of time and size.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use futures::{
    FutureExt, TryStreamExt,
    stream::{self, BoxStream, StreamExt},
};
pub use sse_stream::Sse;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use crate::transfer::TransferError;

pub type Chunks = BoxStream<'static, Result<Bytes, TransferError>>;

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error("{0}")]
    Malformed(String),
}

/// The body as it arrives. It fails once nothing has come for `silence`.
pub fn chunks(response: reqwest::Response, silence: Duration) -> Chunks {
    let next = move |mut response: reqwest::Response| async move {
        Ok(timeout(silence, response.chunk()).await??.map(|chunk| (chunk, response)))
    };
    stream::try_unfold(response, next).boxed()
}

/// Server-sent events of up to `limit` bytes each.
pub fn events_within(chunks: Chunks, limit: usize) -> BoxStream<'static, Result<Sse, EventError>> {
    events_as_allowed(chunks, limit, |_| std::future::ready(()))
}

/// Waits for `allow`, with the bytes of the event so far, before it keeps each chunk.
pub fn events_as_allowed<Allowed: Future + Send + 'static>(
    chunks: Chunks,
    limit: usize,
    allow: impl Fn(usize) -> Allowed + Send + 'static,
) -> BoxStream<'static, Result<Sse, EventError>> {
    // The parser buffers an event without limit, so the bytes since the last one are counted on their way in.
    let buffered = Arc::new(AtomicUsize::new(0));
    let counter = buffered.clone();
    let counted = chunks.and_then(move |chunk| {
        let bytes = counter.fetch_add(chunk.len(), Relaxed) + chunk.len();
        allow(bytes.min(limit))
            .map(move |_| if bytes <= limit { Ok(chunk) } else { Err(TransferError::TooLarge(limit)) })
    });
    let events = SseByteStream::new(counted).map(move |event| {
        buffered.store(0, Relaxed);
        event.map_err(|error| match error {
            sse_stream::Error::Body(cause) => match cause.downcast::<TransferError>() {
                Ok(error) => EventError::Transfer(*error),
                Err(other) => EventError::Malformed(other.to_string()),
            },
            error => EventError::Malformed(error.to_string()),
        })
    });
    events.boxed()
}
