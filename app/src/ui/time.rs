use leptos::prelude::*;
use types::Timestamp;

use super::{soft, words};

/// Relative, with the exact time on hover.
pub fn when(time: Timestamp) -> AnyView {
    let stamp = time.to_string();
    let exact = format!("{} UTC", stamp.split('.').next().unwrap_or_default().replace('T', " "));
    view! {
        <time datetime=stamp title=exact>
            {relative(time, Timestamp::now())}
        </time>
    }
    .into_any()
}

pub fn when_or(time: Option<Timestamp>, otherwise: &'static str) -> AnyView {
    time.map_or_else(|| soft(otherwise), when)
}

fn relative(time: Timestamp, now: Timestamp) -> String {
    let (past, ahead) = (now.since(time), time.since(now));
    match (past.as_secs(), ahead.as_secs()) {
        (..60, 0) => "just now".into(),
        (_, 0) => format!("{} ago", words::span(past)),
        _ => format!("in {}", words::span(ahead)),
    }
}

/// Such as "7 Mar".
pub fn day_name(day: Timestamp) -> String {
    day.utc().format("%-d %b").to_string()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn times_read_from_now_in_both_directions() {
        let now = Timestamp(1_800_000_000_000);
        assert_eq!(relative(now - Duration::from_secs(59), now), "just now");
        assert_eq!(relative(now - Duration::from_secs(3_600), now), "1 hour ago");
        assert_eq!(relative(now + Duration::from_secs(7 * 86_400 - 5), now), "in 7 days");
    }
}
