use axum::{
    body::{Body, Bytes},
    http::header,
    response::{IntoResponse, Response},
};
use futures::Stream;

/// A file to save, sent as it is made. An error breaks the transfer off, so a part never passes for the whole.
pub fn download(
    content_type: &str,
    file_name: &str,
    pieces: impl Stream<Item = types::Result<Bytes>> + Send + 'static,
) -> Response {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, Body::from_stream(pieces)).into_response()
}
