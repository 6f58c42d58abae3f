//! Reading replies and streams.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use a2a::{
    Event,
    wire::{
        RpcError, abridged,
        limits::{MAX_NESTING, nests_too_deep},
    },
};
use futures::stream::{self, BoxStream, StreamExt};
use http::header::CONTENT_TYPE;
use outbound::{TransferError, body_within};
use reqwest::Response;
use serde::{Deserialize, de::DeserializeOwned};
use sse_stream::SseByteStream;
use tokio::time::timeout;

use super::{CallError, MAX_REPLY_BYTES, SILENCE_TIMEOUT};

pub(super) fn read<T: DeserializeOwned>(json: &[u8]) -> Result<T, CallError> {
    #[derive(Deserialize)]
    #[serde(expecting = "a JSON-RPC reply")]
    struct Reply<T> {
        result: Option<T>,
        error: Option<RpcError>,
    }

    if nests_too_deep(json) {
        return Err(CallError::Malformed(format!("it nests deeper than {MAX_NESTING} levels")));
    }
    match serde_json::from_slice(json) {
        Ok(Reply { error: Some(error), .. }) => {
            Err(CallError::Rpc(RpcError::new(error.code, abridged(&error.message).replace('\0', "\u{fffd}"))))
        }
        Ok(Reply { result: Some(result), .. }) => Ok(result),
        Ok(_) => Err(CallError::Malformed("it has neither a result nor an error".to_owned())),
        Err(error) => Err(CallError::Malformed(abridged(&error.to_string()).into_owned())),
    }
}

/// The events of a reply to a streaming method, which may also be one plain JSON reply.
pub(super) async fn of(response: Response) -> Result<BoxStream<'static, Result<Event, CallError>>, CallError> {
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !media_type.to_ascii_lowercase().starts_with("text/event-stream") {
        let event = read(&body_within(response, MAX_REPLY_BYTES).await?)?;
        return Ok(stream::iter([Ok(event)]).boxed());
    }

    // The parser buffers an event without limit, so the bytes since the last one are counted on their way in.
    let buffered = Arc::new(AtomicUsize::new(0));
    let chunks = stream::try_unfold((response, buffered.clone()), |(mut response, buffered)| async move {
        let Some(chunk) = timeout(SILENCE_TIMEOUT, response.chunk()).await?? else { return Ok(None) };
        if buffered.fetch_add(chunk.len(), Relaxed) + chunk.len() > MAX_REPLY_BYTES {
            return Err(TransferError::TooLarge(MAX_REPLY_BYTES));
        }
        Ok(Some((chunk, (response, buffered))))
    });
    let events = SseByteStream::new(chunks).filter_map(move |frame| {
        buffered.store(0, Relaxed);
        std::future::ready(match frame {
            Ok(frame) if frame.event.as_deref() == Some("ping") => None,
            Ok(frame) => frame.data.filter(|data| data.trim_start().starts_with('{')).map(|data| read(data.as_bytes())),
            Err(sse_stream::Error::Body(cause)) => Some(Err(match cause.downcast::<TransferError>() {
                Ok(error) => CallError::Transfer(*error),
                Err(_) => CallError::CutShort,
            })),
            Err(error) => Some(Err(CallError::Malformed(error.to_string()))),
        })
    });
    Ok(events.boxed())
}
