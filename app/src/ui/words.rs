//! Numbers as people read them.

use std::time::Duration;

/// Such as "12,345".
pub fn number(value: i64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Such as "12.3K".
pub fn compact(value: i64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")];
    match units.into_iter().find(|(size, _)| value as f64 >= size * 0.99995) {
        Some((size, unit)) => format!("{}{unit}", format!("{:.1}", value as f64 / size).trim_end_matches(".0")),
        None => value.to_string(),
    }
}

/// Such as "1.5 MiB".
pub fn bytes(count: i64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    let (bits, unit) = units.into_iter().find(|(bits, _)| count >> bits > 0).unwrap_or((0, "bytes"));
    format!("{} {unit}", format!("{:.1}", count as f64 / (1_i64 << bits) as f64).trim_end_matches(".0"))
}

/// Such as "1 agent" or "3 agents".
pub fn count(value: i64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// Such as "a, b and 3 more".
pub fn first_few(items: &[String], most: usize) -> String {
    let (named, rest) = items.split_at(items.len().min(most));
    if rest.is_empty() { named.join(", ") } else { format!("{} and {} more", named.join(", "), rest.len()) }
}

/// In the largest unit that fits, rounded.
pub fn span(length: Duration) -> String {
    let units = [(31_536_000, "year"), (86_400, "day"), (3_600, "hour"), (60, "minute")];
    let seconds = length.as_secs().cast_signed();
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= size - size / 100).unwrap_or((1, "second"));
    count((seconds + size / 2) / size, unit)
}

pub fn millis(value: i64) -> String {
    if value < 1_000 { format!("{value} ms") } else { format!("{:.1} s", value as f64 / 1e3) }
}

/// A cost in millionths of a dollar. Small ones keep enough digits not to read as nothing.
pub fn dollars(micros: i64) -> String {
    match micros {
        1..100 => "<$0.0001".into(),
        100..10_000 => format!("${:.4}", micros as f64 / 1e6).trim_end_matches('0').into(),
        _ => {
            let cents = micros.saturating_add(5_000) / 10_000;
            format!("${}.{:02}", number(cents / 100), cents % 100)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_grouped_shortened_and_rounded() {
        assert_eq!([number(0), number(999), number(1_234_567)], ["0", "999", "1,234,567"]);
        assert_eq!([compact(999), compact(10_000), compact(12_340), compact(999_999)], ["999", "10K", "12.3K", "1M"]);
        assert_eq!([dollars(0), dollars(2_500), dollars(1_234_567_890)], ["$0.00", "$0.0025", "$1,234.57"]);
    }
}
