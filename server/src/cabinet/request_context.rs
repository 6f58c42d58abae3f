use app::{query::Query, request::RequestContext};
use axum::http::{header, request::Parts};
use domain::{App, Error, Result};

/// Does not check the sign-in, so that an error page can still be rendered when that check fails.
pub fn request_context(app: App, request: &Parts) -> Result<RequestContext> {
    let missing = || Error::internal("a layer beneath the cabinet is missing");
    let host = request.headers.get(header::HOST).map(|host| String::from_utf8_lossy(host.as_bytes()).into_owned());
    Ok(RequestContext {
        session: request.extensions.get().cloned().ok_or_else(missing)?,
        partner_cookie: super::partner_cookie::presented(&request.headers),
        from: request.extensions.get().copied().ok_or_else(missing)?,
        query: Query::parse(request.uri.query().unwrap_or_default()),
        wrong_host: host.filter(|host| !app.settings.public_url.expects(host)),
        app,
    })
}
