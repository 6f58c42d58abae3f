//! The days that a report covers.

use std::time::Duration;

use types::{Period, Timestamp};

use crate::{Error, Result};

pub(crate) const DAY: Duration = Duration::from_secs(86_400);
pub(crate) const MOST_DAYS: u32 = 366;

/// The start of each day of the period, oldest first. There is at least one.
pub(crate) fn days_of(period: &Period) -> Result<Vec<Timestamp>> {
    let count @ 1..=MOST_DAYS = period.days.unwrap_or(30) else {
        return Err(Error::invalid("days", format!("The days must be between 1 and {MOST_DAYS}.")));
    };
    let today = Timestamp::now().day();
    Ok((0..count).rev().map(|ago| today - DAY * ago).collect())
}
