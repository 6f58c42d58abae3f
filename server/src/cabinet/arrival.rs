use app::{query::Query, visit::Arrival};
use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::{header, request::Parts},
};
use domain::{App, Error, Result, people::sessions};

/// Says who sent a request. Checking the sign-in comes apart, so that a page can still be drawn when that fails.
pub async fn arrive(app: App, request: &mut Parts) -> Result<Arrival> {
    let missing = || Error::internal("a layer beneath the cabinet is missing");
    let parameters = RawPathParams::from_request_parts(request, &()).await;
    let parameters = parameters.iter().flatten().map(|(name, value)| (name.into(), value.into())).collect();
    let host = request.headers.get(header::HOST).map(|host| String::from_utf8_lossy(host.as_bytes()).into_owned());
    Ok(Arrival {
        session: request.extensions.get().cloned().ok_or_else(missing)?,
        from: request.extensions.get().copied().ok_or_else(missing)?,
        path: request.uri.path().into(),
        parameters,
        query: Query::parse(request.uri.query().unwrap_or_default()),
        wrong_host: host.filter(|host| !app.settings.public_url.expects(host)),
        member: None,
        app,
    })
}

pub async fn recognise(arrival: &mut Arrival) -> Result<()> {
    arrival.member = sessions::member(&arrival.app, &arrival.session).await?;
    Ok(())
}
