//! The cookie of a partner's sign-in. It goes only to the partner's page, and a member's opens nothing there.

use app::request::PartnerCookie;
use axum::http::{HeaderMap, HeaderValue, header};
use domain::{App, publishing::partners::sessions::LIFETIME};
use tower_sessions::cookie::{Cookie, SameSite, time::Duration};
use types::cabinet::PARTNER_ROOT;

const NAME: &str = "doorplate_partner";

pub fn presented(headers: &HeaderMap) -> PartnerCookie {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == NAME);
    PartnerCookie::presenting(found.map(|cookie| cookie.value().into()))
}

/// Adds what a server function has set.
pub fn write(app: &App, cookie: &PartnerCookie, headers: &mut HeaderMap) {
    let Some(secret) = cookie.next() else { return };
    let seconds = if secret.is_empty() { 0 } else { LIFETIME.as_secs().cast_signed() };
    let cookie = Cookie::build((NAME, secret))
        .path(PARTNER_ROOT)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.settings.public_url.is_https())
        .max_age(Duration::seconds(seconds));
    headers.extend(HeaderValue::try_from(cookie.to_string()).map(|line| (header::SET_COOKIE, line)));
}
