//! rmcp's reply on its way to the partner.

use std::{future::ready, pin::pin};

use crate::door::{EVENTS, KEEP_ALIVE, unbuffered};
use axum::{
    body::{Body, Bytes},
    http::{HeaderValue, header},
    response::Response,
};
use domain::Claim;
use futures::{
    StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use tokio::time::timeout;

use crate::http::keeping;

const COMMENT: Bytes = Bytes::from_static(b":\n\n");

/// rmcp sends nothing, not even headers, until it has a first message. A call that is slow to give one becomes a stream
/// of events here, so that comments can keep its line alive.
pub async fn kept_alive(mut replying: BoxFuture<'static, Response>, claim: Claim) -> Response {
    let events = match timeout(KEEP_ALIVE, &mut replying).await {
        Ok(response) if is_events(&response) => as_events(response, claim.clone()),
        Ok(mut response) => {
            response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            return keeping(response, claim);
        }
        Err(_) => {
            let rest = stream::unfold(Some((replying, claim.clone())), async |waiting| {
                let (mut replying, claim) = waiting?;
                Some(match timeout(KEEP_ALIVE, &mut replying).await {
                    Ok(response) => (as_events(response, claim), None),
                    Err(_) => (stream::iter([COMMENT]).boxed(), Some((replying, claim))),
                })
            });
            stream::iter([COMMENT]).chain(rest.flatten()).boxed()
        }
    };
    keeping(unbuffered(EVENTS, events), claim)
}

fn is_events(response: &Response) -> bool {
    response.headers().get(header::CONTENT_TYPE) == Some(&EVENTS)
}

/// A reply in JSON, which has no line break, becomes one event.
fn as_events(response: Response, claim: Claim) -> BoxStream<'static, Bytes> {
    if is_events(&response) {
        return pieces(response.into_body(), claim);
    }
    let piece = |text: &'static str| stream::once(ready(Bytes::from(text)));
    piece("data: ").chain(pieces(response.into_body(), claim)).chain(piece("\n\n")).boxed()
}

/// rmcp writes an event as it is read, which for a large one must not hold up small calls.
fn pieces(body: Body, claim: Claim) -> BoxStream<'static, Bytes> {
    let pieces = stream::unfold((body.into_data_stream(), claim), async |(mut pieces, claim)| {
        let piece = claim.run_turn(pin!(pieces.next())).await?.ok()?;
        Some((piece, (pieces, claim)))
    });
    pieces.boxed()
}
