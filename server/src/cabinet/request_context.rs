use app::{
    query::Query,
    request::{PartnerRequest, RequestContext},
};
use axum::http::{header, request::Parts};
use domain::{App, Error, Result};
use serving::{Presence, door::claim_head};

use super::cookies;

/// Does not check the sign-in, so that an error page can still be rendered when that check fails.
pub fn request_context(app: App, request: &Parts) -> Result<RequestContext> {
    let missing = || Error::internal("a layer beneath the cabinet is missing");
    let host = request.headers.get(header::HOST).map(|host| String::from_utf8_lossy(host.as_bytes()).into_owned());
    Ok(RequestContext {
        session: request.extensions.get().cloned().ok_or_else(missing)?,
        partner_cookie: cookies::presented(cookies::PARTNER, &request.headers),
        pending_cookie: cookies::presented(cookies::PENDING, &request.headers),
        from: request.extensions.get().copied().ok_or_else(missing)?,
        query: Query::parse(request.uri.query().unwrap_or_default()),
        wrong_host: host.filter(|host| !app.settings.public_url.expects(host)),
        app,
    })
}

/// None if no partner is signed in. Its head and its connection count as they do at the door.
pub async fn partner_request_of(context: &RequestContext, request: &Parts) -> Result<Option<PartnerRequest>> {
    let Some(partner) = context.of_partner().await? else { return Ok(None) };
    claim_head(&partner.claim, request)?;
    partner.claim.keep(request.extensions.get::<Presence>().cloned().map(Presence::keyed));
    Ok(Some(partner))
}
