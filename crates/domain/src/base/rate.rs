//! Rate limits: a bucket that refills evenly, kept as the time at which it is full again. Times are in nanoseconds.

use std::time::Duration;

const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;

#[derive(Clone, Copy, Default)]
pub struct Rate {
    /// How long one draw takes to come back.
    pub cost: i64,
    /// How long an empty bucket takes to fill.
    capacity: i64,
}

impl Rate {
    /// A bucket that holds a minute's worth.
    pub fn per_minute(draws: i64) -> Self {
        Self { cost: MINUTE / draws.max(1), capacity: MINUTE }
    }

    pub fn burst(draws: i64, seconds_to_refill_one: i64) -> Self {
        let cost = seconds_to_refill_one * SECOND;
        Self { cost, capacity: draws * cost }
    }
}

#[derive(Default)]
pub struct Bucket {
    pub full_at: i64,
}

impl Bucket {
    /// Takes one draw, or none and says how long to wait.
    pub fn draw(&mut self, rate: Rate, now: i64) -> Result<(), Duration> {
        let full_at = self.full_at.max(now) + rate.cost;
        if let Ok(wait @ 1..) = u64::try_from(full_at - now - rate.capacity) {
            return Err(Duration::from_nanos(wait));
        }
        self.full_at = full_at;
        Ok(())
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.full_at -= rate.cost;
    }
}

pub fn nanos(span: Duration) -> i64 {
    i64::try_from(span.as_nanos()).unwrap_or(i64::MAX)
}
