//! Reading a streamed reply within limits of time and size.

use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::Poll,
    time::Duration,
};

use bytes::Bytes;
use futures::{
    FutureExt, TryStreamExt,
    stream::{self, BoxStream, StreamExt},
};
pub use sse_stream::Sse;
use sse_stream::SseByteStream;
use tokio::time::{Instant, sleep};

use crate::transfer::TransferError;

pub type Chunks = BoxStream<'static, Result<Bytes, TransferError>>;

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error("{0}")]
    Malformed(String),
}

/// The body as it arrives. It fails once nothing has come for `silence`. An error is its end.
pub fn chunks(response: reqwest::Response, silence: Duration) -> Chunks {
    let (mut body, mut waiting_since) = (response.bytes_stream().boxed(), None);
    // Setting a timer for each chunk would cost more than reading it. This one is moved only when it rings.
    let mut alarm = Box::pin(sleep(silence));
    let chunks = stream::poll_fn(move |context| {
        if let Poll::Ready(chunk) = body.poll_next_unpin(context) {
            waiting_since = None;
            return Poll::Ready(chunk.map(|chunk| Ok(chunk?)));
        }
        let deadline = *waiting_since.get_or_insert_with(Instant::now) + silence;
        while alarm.as_mut().poll(context).is_ready() {
            if alarm.deadline() >= deadline {
                return Poll::Ready(Some(Err(TransferError::TimedOut)));
            }
            alarm.as_mut().reset(deadline);
        }
        Poll::Pending
    });
    let mut has_failed = false;
    chunks.take_while(move |chunk| ready(!std::mem::replace(&mut has_failed, chunk.is_err()))).boxed()
}

/// Server-sent events of up to `limit` bytes each.
pub fn events_within(chunks: Chunks, limit: usize) -> BoxStream<'static, Result<Sse, EventError>> {
    events_as_allowed(chunks, limit, |_| ready(()))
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
