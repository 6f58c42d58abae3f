//! Reading replies and streams.

use a2a::{
    Event, Revision, View,
    wire::{RpcError, abridged, limits::check_shape},
};
use futures::stream::{self, BoxStream, StreamExt};
use http::{StatusCode, header::CONTENT_TYPE};
use outbound::EventError;
use reqwest::Response;
use serde::{Deserialize, de::DeserializeOwned};

use super::{CallError, MAX_REPLY_BYTES, Route, SILENCE_TIMEOUT, Transport, http_json, proto_json, room::Counted};

/// In a reply's own lists together. An SDK keeps a part or a message for each token that was streamed.
const MOST_ITEMS: usize = 300_000;

/// The result in a reply or in one event of a stream, or the error that stands in its place.
pub(super) fn read<T: DeserializeOwned>(route: &Route, status: StatusCode, json: &[u8]) -> Result<T, CallError> {
    check_shape(json, MOST_ITEMS).map_err(|why| CallError::Malformed(format!("it {why}")))?;
    let reply = match route.transport {
        Transport::JsonRpc => serde_json::from_slice(json),
        Transport::HttpJson => read_bare(route.revision, status, json),
    };
    match reply {
        Ok(Reply { error: Some(error), .. }) => {
            Err(CallError::Rpc(RpcError::new(error.code, abridged(&error.message).replace('\0', "\u{fffd}"))))
        }
        Ok(Reply { result: Some(result), .. }) => Ok(result),
        Ok(_) => Err(CallError::Malformed("it has neither a result nor an error".to_owned())),
        Err(error) => Err(CallError::Malformed(abridged(&error.to_string()).into_owned())),
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON-RPC reply")]
struct Reply<T> {
    result: Option<T>,
    error: Option<RpcError>,
}

/// A reply of HTTP+JSON, which has no envelope.
fn read_bare<T: DeserializeOwned>(revision: Revision, status: StatusCode, json: &[u8]) -> serde_json::Result<Reply<T>> {
    let body = View::of(serde_json::from_slice(json)?);
    if let Some(error) = http_json::error(status, body) {
        return Ok(Reply { result: None, error: Some(error) });
    }
    let mut respelled = String::new();
    if revision == Revision::V03 {
        proto_json::read_result(&mut respelled, body);
    }
    let result = serde_json::from_str(if respelled.is_empty() { body.as_str() } else { &respelled })?;
    Ok(Reply { result: Some(result), error: None })
}

/// The events of a reply to a streaming method, which may also be one plain JSON reply.
pub(super) async fn of(
    response: Response,
    route: Route,
    room: Counted,
) -> Result<BoxStream<'static, Result<Event, CallError>>, CallError> {
    let status = response.status();
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !media_type.to_ascii_lowercase().starts_with("text/event-stream") {
        let event = read(&route, status, &room.body(response, MAX_REPLY_BYTES).await?)?;
        return Ok(stream::iter([Ok(event)]).boxed());
    }

    let reading = room.clone();
    let allow = move |bytes| {
        let room = reading.clone();
        async move { room.make_for(bytes).await }
    };
    let frames = outbound::events_as_allowed(outbound::chunks(response, SILENCE_TIMEOUT), MAX_REPLY_BYTES, allow);
    let frames = frames.then(move |frame| {
        let (room, bytes) =
            (room.clone(), frame.as_ref().ok().and_then(|frame| frame.data.as_ref()).map_or(0, String::len));
        async move {
            room.before_parsing(bytes).await;
            frame
        }
    });
    let events = frames.filter_map(move |frame| {
        std::future::ready(match frame {
            Ok(frame) if frame.event.as_deref() == Some("ping") => None,
            Ok(frame) => frame
                .data
                .filter(|data| data.trim_start().starts_with('{'))
                .map(|data| read(&route, status, data.as_bytes())),
            Err(EventError::Transfer(error)) => Some(Err(CallError::Transfer(error))),
            Err(EventError::Malformed(cause)) => Some(Err(CallError::Malformed(cause))),
        })
    });
    Ok(events.boxed())
}
