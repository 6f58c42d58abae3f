use std::sync::Arc;

use axum::{body::Body, response::Response};
use bytes::Bytes;
use http_body::Body as _;
use http_body_util::BodyExt;

/// `response`, which holds on to `kept`, such as a claim, until the last of its bytes has been sent.
pub fn keeping(response: Response, kept: impl Send + Sync + 'static) -> Response {
    let (kept, length) = (Arc::new(kept), response.body().size_hint().exact());
    let mut response = response.map(|body| {
        Body::new(body.map_frame(move |frame| frame.map_data(|bytes| Bytes::from_owner(Piece(bytes, kept.clone())))))
    });
    response.headers_mut().extend(length.map(|length| (axum::http::header::CONTENT_LENGTH, length.into())));
    response
}

struct Piece<Kept>(Bytes, Kept);

impl<Kept> AsRef<[u8]> for Piece<Kept> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
