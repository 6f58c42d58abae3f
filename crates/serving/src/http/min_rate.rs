use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::BoxError;
use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, Sleep};

use crate::long_heads::OpenBody;

const ALLOWANCE: Duration = Duration::from_secs(15);
/// Each of these that arrives earns another second, so a large upload on a slow line gets through. No more than the
/// allowance can be saved up, so one that stops is soon given up.
const BYTES_PER_SECOND: f64 = 16_384.0;
const LINGER: Duration = Duration::from_secs(3);

/// A request body that fails when it only trickles in.
pub struct MinRateBody {
    /// None once it has ended.
    body: Option<(Incoming, OpenBody)>,
    /// Made at the first wait: most bodies arrive with their headers.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl MinRateBody {
    pub(crate) fn new(body: Incoming, open: OpenBody) -> Self {
        Self { body: Some((body, open)), deadline: None }
    }
}

impl Body for MinRateBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Some((body, _)) = &mut self.body else { return Poll::Ready(None) };
        let Poll::Ready(frame) = Pin::new(body).poll_frame(cx) else {
            ready!(self.deadline.get_or_insert_with(|| Box::pin(tokio::time::sleep(ALLOWANCE))).as_mut().poll(cx));
            return Poll::Ready(Some(Err(io::Error::new(io::ErrorKind::TimedOut, "the body came too slowly").into())));
        };
        if let (Some(deadline), Some(Ok(frame))) = (&mut self.deadline, &frame)
            && let Some(data) = frame.data_ref().filter(|_| !deadline.is_elapsed())
        {
            let later = deadline.deadline() + Duration::from_secs_f64(data.len() as f64 / BYTES_PER_SECOND);
            deadline.as_mut().reset(later.min(Instant::now() + ALLOWANCE));
        }
        if !matches!(frame, Some(Ok(_))) {
            self.body = None;
        }
        Poll::Ready(frame.map(|frame| frame.map_err(Into::into)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(|(body, _)| body.is_end_stream())
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or(SizeHint::with_exact(0), |(body, _)| body.size_hint())
    }
}

impl Drop for MinRateBody {
    /// Closing on a client that is still sending resets the connection, and it would never see why it was refused.
    fn drop(&mut self) {
        if let Some((mut body, open)) = self.body.take().filter(|(body, _)| !body.is_end_stream()) {
            tokio::spawn(tokio::time::timeout(LINGER, async move {
                while let Some(Ok(_)) = body.frame().await {}
                drop(open);
            }));
        }
    }
}
