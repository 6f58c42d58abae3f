//! Rate limits: a bucket that refills evenly, kept as the time at which it is full again. Times are in nanoseconds.

use std::time::Duration;

const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
/// How far replicas' clocks may differ. A time that is further ahead comes from a clock that has been set back since.
pub const CLOCK_SKEW: Duration = Duration::from_secs(5);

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
    pub drawn_at: i64,
}

impl Bucket {
    /// Takes over the debt of `other`, if that is the larger.
    pub fn join(&mut self, mut other: Self, now: i64) {
        self.forgive_if_ahead(now);
        other.forgive_if_ahead(now);
        (self.full_at, self.drawn_at) = (self.full_at.max(other.full_at), self.drawn_at.max(other.drawn_at));
    }

    /// A clock that was ahead would otherwise leave a debt as long as its error.
    fn forgive_if_ahead(&mut self, now: i64) {
        if self.drawn_at > now + nanos(CLOCK_SKEW) {
            *self = Self::default();
        }
    }

    /// Takes one draw, or none and says how long to wait.
    pub fn draw(&mut self, rate: Rate, now: i64) -> Result<(), Duration> {
        self.forgive_if_ahead(now);
        let full_at = self.full_at.max(now) + rate.cost;
        if let Ok(wait @ 1..) = u64::try_from(full_at - now - rate.capacity) {
            return Err(Duration::from_nanos(wait));
        }
        (self.full_at, self.drawn_at) = (full_at, now);
        Ok(())
    }

    /// How many draws it would take now, and how long until it is full or, if it is empty, takes one again.
    pub fn remaining(&self, rate: Rate, now: i64) -> (i64, Duration) {
        let debt = if self.drawn_at > now + nanos(CLOCK_SKEW) { 0 } else { (self.full_at - now).max(0) };
        let draws = (rate.capacity - debt).max(0) / rate.cost.max(1);
        let wait = if draws == 0 { debt + rate.cost - rate.capacity } else { debt };
        (draws, Duration::from_nanos(wait.unsigned_abs()))
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.full_at -= rate.cost;
    }
}

pub fn nanos(span: Duration) -> i64 {
    i64::try_from(span.as_nanos()).unwrap_or(i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_remains_is_what_can_be_drawn() {
        let (mut bucket, rate, now) = (Bucket::default(), Rate::per_minute(3), 1_000 * MINUTE);
        let mut draw = || bucket.draw(rate, now).map(|()| bucket.remaining(rate, now));
        let seconds = Duration::from_secs;
        assert_eq!([draw(), draw(), draw()], [Ok((2, seconds(20))), Ok((1, seconds(40))), Ok((0, seconds(20)))]);
        assert_eq!(draw(), Err(seconds(20)));
    }

    #[test]
    fn a_draw_by_a_clock_that_was_an_hour_ahead_leaves_no_debt() {
        let (mut bucket, rate, now) = (Bucket::default(), Rate::per_minute(2), 1_000 * MINUTE);
        assert_eq!([now + 60 * MINUTE, now, now].map(|at| bucket.draw(rate, at)), [Ok(()); 3]);
        assert_eq!(bucket.draw(rate, now), Err(Duration::from_secs(30)));
    }
}
