//! The `RateLimit` and `RateLimit-Policy` headers of draft-ietf-httpapi-ratelimit-headers.
//!
//! The draft has no unit for tokens or storage, so those are left to the partner's usage.

use std::fmt::Write;

use axum::{
    http::{HeaderName, HeaderValue, StatusCode, header},
    response::Response,
};
use domain::tasks::{PartnerMeter, Quota, Quotas};

const POLICY: HeaderName = HeaderName::from_static("ratelimit-policy");
const STATE: HeaderName = HeaderName::from_static("ratelimit");
const EXPOSED: HeaderValue = HeaderValue::from_static("ratelimit, ratelimit-policy, retry-after");

pub fn add_rate_limits(response: &mut Response, meter: &PartnerMeter) {
    // Access that ends during a call is refused in the same bytes as access that never was.
    if matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND) {
        return;
    }
    let Quotas { messages, concurrent_tasks, free_tasks, monthly_tasks } = meter.quotas();
    let (mut policy, mut state) = (String::with_capacity(160), String::with_capacity(128));
    for (name, quota) in [("messages", Some(messages)), ("monthly-tasks", monthly_tasks)] {
        if let Some(Quota { limit, window_seconds, remaining, reset_seconds }) = quota {
            _ = write!(policy, r#""{name}";q={limit};w={window_seconds}, "#);
            _ = write!(state, r#""{name}";r={remaining};t={reset_seconds}, "#);
        }
    }
    _ = write!(policy, r#""concurrent-tasks";q={concurrent_tasks};qu="concurrent-requests""#);
    _ = write!(state, r#""concurrent-tasks";r={free_tasks}"#);
    let headers = response.headers_mut();
    for (name, text) in [(POLICY, policy), (STATE, state)] {
        if let Ok(value) = HeaderValue::try_from(text) {
            headers.insert(name, value);
        }
    }
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
}
