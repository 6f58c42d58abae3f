use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::BoxError;
use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use tokio::time::Sleep;

const ALLOWANCE: Duration = Duration::from_secs(15);
/// Each of these that arrives earns another second, so a large upload on a slow line gets through.
const BYTES_PER_SECOND: f64 = 16_384.0;

/// A request body that fails when it only trickles in.
pub struct Paced {
    body: Incoming,
    /// Made at the first wait: most bodies arrive with their headers.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Paced {
    pub fn new(body: Incoming) -> Self {
        Self { body, deadline: None }
    }
}

impl Body for Paced {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(cx) else {
            ready!(self.deadline.get_or_insert_with(|| Box::pin(tokio::time::sleep(ALLOWANCE))).as_mut().poll(cx));
            return Poll::Ready(Some(Err(io::Error::new(io::ErrorKind::TimedOut, "the body came too slowly").into())));
        };
        if let (Some(deadline), Some(Ok(frame))) = (&mut self.deadline, &frame)
            && let Some(data) = frame.data_ref().filter(|_| !deadline.is_elapsed())
        {
            let later = deadline.deadline() + Duration::from_secs_f64(data.len() as f64 / BYTES_PER_SECOND);
            deadline.as_mut().reset(later);
        }
        Poll::Ready(frame.map(|frame| frame.map_err(Into::into)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
