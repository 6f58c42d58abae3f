//! How long a reply may be used, by RFC 9111 and RFC 5861.

use std::time::{Duration, SystemTime};

use http::{
    HeaderMap,
    header::{AGE, CACHE_CONTROL, DATE, ETAG, EXPIRES, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED, PRAGMA},
};
use http_cache_semantics::{CacheOptions, CachePolicy};

/// Whatever a publisher asks for, a withdrawn key should not go unnoticed for longer.
const LONGEST_ALLOWANCE: Duration = Duration::from_secs(24 * 3600);
/// How long a stale card bridges an outage of its host, unless the publisher forbids that.
const OUTAGE_ALLOWANCE: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone)]
pub(super) struct Freshness {
    headers: HeaderMap,
    pub fresh_until: SystemTime,
    /// Until then the card may be used while it is fetched again.
    pub usable_until: SystemTime,
    /// Until then the card may be used if fetching it again fails.
    pub bridges_until: SystemTime,
}

impl Freshness {
    /// `unchanged` is the earlier reply that a 304 confirms, whose headers hold unless they are replaced.
    pub fn of(reply: &HeaderMap, unchanged: Option<&Self>, now: SystemTime) -> Self {
        let mut headers = unchanged.map(|earlier| earlier.headers.clone()).unwrap_or_default();
        headers.remove(AGE);
        for name in [AGE, CACHE_CONTROL, DATE, ETAG, EXPIRES, LAST_MODIFIED, PRAGMA] {
            let values: Vec<_> = reply.get_all(&name).iter().filter_map(|value| value.to_str().ok()).collect();
            let joined = if name == CACHE_CONTROL { values.join(",").to_ascii_lowercase() } else { values.join(",") };
            if let (false, Ok(value)) = (values.is_empty(), joined.try_into()) {
                headers.insert(name, value);
            }
        }

        let mut response = http::Response::new(());
        *response.headers_mut() = headers;
        // A card that promises nothing is checked at each use: guessing would delay a change of key.
        let options = CacheOptions { shared: false, cache_heuristic: 0.0, ..CacheOptions::default() };
        let policy = CachePolicy::new_options(&http::Request::new(()), &response, now, options);
        let fresh_until = now + policy.time_to_live(now).min(LONGEST_ALLOWANCE);
        let mut headers = response.into_parts().0.headers;

        let directives = headers.get(CACHE_CONTROL).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let directive = |name| directives.split(',').find_map(|directive| directive.trim().strip_prefix(name));
        let seconds = |name| directive(name)?.trim_matches(['=', '"']).parse().ok().map(Duration::from_secs);
        let may_go_stale =
            ["no-cache", "no-store", "must-revalidate"].into_iter().all(|name| directive(name).is_none());
        // Time that the reply had already spent stale in a shared cache counts against the allowance.
        let overdue = policy.age(now).saturating_sub(seconds("max-age").unwrap_or(Duration::MAX));
        let stale_until = |allowance: Duration| match may_go_stale {
            true => fresh_until + allowance.saturating_sub(overdue).min(LONGEST_ALLOWANCE),
            false => fresh_until,
        };
        let usable_until = stale_until(seconds("stale-while-revalidate").unwrap_or_default());
        let bridges_until = stale_until(seconds("stale-if-error").unwrap_or(OUTAGE_ALLOWANCE));

        if !policy.is_storable() {
            headers.clear();
        }
        Self { headers, fresh_until, usable_until, bridges_until }
    }

    /// The headers that let the publisher answer 304.
    pub fn conditions(&self) -> HeaderMap {
        let validators = [(ETAG, IF_NONE_MATCH), (LAST_MODIFIED, IF_MODIFIED_SINCE)].into_iter();
        validators.filter_map(|(held, asked)| Some((asked, self.headers.get(held)?.clone()))).take(1).collect()
    }
}
