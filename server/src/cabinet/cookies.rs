//! The cookies beside that of a member's session.

use std::time::Duration;

use app::request::{CookieValue, RequestContext};
use axum::http::{HeaderMap, HeaderValue, header};
use domain::{people::pending, publishing::partners::sessions};
use tower_sessions::cookie::{Cookie, SameSite, time};
use types::cabinet::{PARTNER_ROOT, ROOT};

pub struct Kind {
    name: &'static str,
    path: &'static str,
    lifetime: Duration,
}

/// A partner's sign-in. It goes only to the partner's page, and a member's opens nothing there.
pub const PARTNER: Kind = Kind { name: "doorplate_partner", path: PARTNER_ROOT, lifetime: sessions::LIFETIME };
/// A member's sign-in that waits for a code, or for the provider of single sign-on.
pub const PENDING: Kind = Kind { name: "doorplate_pending", path: ROOT, lifetime: pending::LIFETIME };

pub fn presented(kind: Kind, headers: &HeaderMap) -> CookieValue {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == kind.name);
    CookieValue::presenting(found.map(|cookie| cookie.value().into()))
}

/// Adds what a page or a server function has set.
pub fn write(context: &RequestContext, headers: &mut HeaderMap) {
    for (kind, value) in [(PARTNER, &context.partner_cookie), (PENDING, &context.pending_cookie)] {
        let Some(secret) = value.next() else { continue };
        let seconds = if secret.is_empty() { 0 } else { kind.lifetime.as_secs().cast_signed() };
        let cookie = Cookie::build((kind.name, secret))
            .path(kind.path)
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(context.app.settings.public_url.is_https())
            .max_age(time::Duration::seconds(seconds));
        if let Ok(line) = HeaderValue::try_from(cookie.to_string()) {
            headers.append(header::SET_COOKIE, line);
        }
    }
}
