//! A provider's reply as pieces of JSON, read within limits.

use std::{future::ready, time::Duration};

use bytes::{Bytes, BytesMut};
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use outbound::{Chunks, TransferError};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::Value;

use crate::error::ProviderError;

/// Of an event, a line or an unstreamed answer. It bounds how long parsing keeps a thread.
const MOST_EVENT_BYTES: usize = 2 << 20;
/// Of a whole stream. An event of several hundred bytes carries one token.
const MOST_STREAM_BYTES: usize = 32 << 20;
const MOST_ERROR_BYTES: usize = 64 << 10;
const ERROR_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) enum Frame {
    /// JSON that has yet to be parsed.
    Event(Bytes),
    /// An answer that came in one piece, although a stream was asked for.
    Whole(Value),
    /// The `[DONE]` of chat completions.
    Done,
}

pub(crate) type Frames = BoxStream<'static, Result<Frame, ProviderError>>;

/// The error in a reply whose status is not a success, from as much of its body as comes soon.
pub(crate) async fn refusal(mut response: Response) -> ProviderError {
    let mut body = Vec::new();
    let read = async {
        while body.len() < MOST_ERROR_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk[..chunk.len().min(MOST_ERROR_BYTES)]);
        }
    };
    let _cut_short = tokio::time::timeout(ERROR_TIMEOUT, read).await;
    ProviderError::of_status(response.status(), response.headers(), &body)
}

/// Goes by the body's first character, since servers and proxies mislabel it. `in_lines` is for a protocol whose
/// stream is one JSON value a line.
pub(crate) async fn frames(response: Response, silence: Duration, in_lines: bool) -> Result<Frames, ProviderError> {
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_labelled_as_events = media_type.to_ascii_lowercase().starts_with("text/event-stream");
    let mut chunks = within(outbound::chunks(response, silence), MOST_STREAM_BYTES);
    // OpenRouter keeps an unstreamed answer alive with white space.
    let first = loop {
        let chunk = chunks.try_next().await?.ok_or(ProviderError::Cut)?;
        if !chunk.trim_ascii_start().is_empty() {
            break chunk.slice_ref(chunk.trim_ascii_start());
        }
    };
    let looks_like_events = [&b"data:"[..], b"event:", b"id:", b"retry:", b":", b"\xef\xbb\xbf"]
        .iter()
        .any(|start| first.starts_with(start) || start.starts_with(&first));
    let opening = first[0];
    // Some servers close without ending their last event or line.
    let chunks = stream::iter([Ok(first)]).chain(chunks).chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))])).boxed();
    match opening {
        b'{' if in_lines => Ok(lines(chunks)),
        b'{' | b'[' => Ok(stream::once(whole(chunks)).boxed()),
        b'<' => Err(ProviderError::Unreadable("its reply is a web page".into())),
        _ if looks_like_events || is_labelled_as_events => Ok(events(chunks)),
        _ => Err(ProviderError::Unreadable("its reply is neither JSON nor a stream of events".into())),
    }
}

fn within(chunks: Chunks, limit: usize) -> Chunks {
    let mut bytes = 0;
    let counted = chunks.map(move |chunk| {
        bytes += chunk.as_ref().map_or(0, Bytes::len);
        if bytes > limit { Err(TransferError::TooLarge(limit)) } else { chunk }
    });
    counted.boxed()
}

async fn whole(chunks: Chunks) -> Result<Frame, ProviderError> {
    let (mut chunks, mut body) = (within(chunks, MOST_EVENT_BYTES), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        body.extend_from_slice(&chunk);
    }
    parse(&body).map(Frame::Whole)
}

fn events(chunks: Chunks) -> Frames {
    let frames = outbound::events_within(chunks, MOST_EVENT_BYTES).err_into().try_filter_map(|event| {
        let data = event.data.unwrap_or_default();
        ready(match (event.event.as_deref(), data.trim()) {
            (Some("ping"), _) | (_, "") => Ok(None),
            (_, "[DONE]") => Ok(Some(Frame::Done)),
            (Some("error"), data) => {
                let error = parse(data.as_bytes()).ok().and_then(|event| ProviderError::reported_in(&event));
                Err(error.unwrap_or_else(|| ProviderError::Reported { message: data.into(), may_pass: false }))
            }
            _ => Ok(Some(Frame::Event(data.into()))),
        })
    });
    frames.boxed()
}

fn lines(chunks: Chunks) -> Frames {
    let next = |(mut chunks, mut buffer): (Chunks, BytesMut)| async move {
        // Only new bytes are searched, so that a long line takes linear time.
        let mut searched = 0;
        loop {
            if let Some(end) = buffer[searched..].iter().position(|byte| *byte == b'\n') {
                let line = buffer.split_to(std::mem::take(&mut searched) + end + 1);
                if !line.trim_ascii().is_empty() {
                    return Ok(Some((Frame::Event(line.freeze()), (chunks, buffer))));
                }
                continue;
            }
            searched = buffer.len();
            if searched > MOST_EVENT_BYTES {
                return Err(TransferError::TooLarge(MOST_EVENT_BYTES).into());
            }
            let Some(chunk) = chunks.try_next().await? else { return Ok(None) };
            buffer.extend_from_slice(&chunk);
        }
    };
    stream::try_unfold((chunks, BytesMut::new()), next).boxed()
}

pub(crate) fn parse(json: &[u8]) -> Result<Value, ProviderError> {
    serde_json::from_slice(json.trim_ascii()).map_err(|error| match error.is_eof() {
        true => ProviderError::Cut,
        false => ProviderError::Unreadable("its reply is not JSON".into()),
    })
}
