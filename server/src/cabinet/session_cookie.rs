use domain::{App, people::sessions};
use tower_sessions::{
    Expiry, SessionManagerLayer,
    cookie::{SameSite, time::Duration},
};

const LIFETIME: Duration = Duration::days(30);

/// Puts a `Session` in each request's extensions.
pub fn layer(app: &App) -> SessionManagerLayer<sessions::SessionRows> {
    SessionManagerLayer::new(sessions::store(app))
        .with_name("doorplate_session")
        .with_http_only(true)
        .with_same_site(SameSite::Lax)
        .with_secure(app.settings.public_url.is_https())
        .with_expiry(Expiry::OnInactivity(LIFETIME))
}
