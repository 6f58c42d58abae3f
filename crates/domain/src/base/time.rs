//! The days that a report covers.

use std::time::Duration;

use chrono::{NaiveDate, NaiveTime};
use types::{Period, Timestamp};

use crate::{Error, Result};

pub(crate) const DAY: Duration = Duration::from_secs(86_400);
pub(crate) const MOST_DAYS: u32 = 366;

/// The start of each day of the period, oldest first. There is at least one.
pub(crate) fn days_of(period: &Period) -> Result<Vec<Timestamp>> {
    let (first, last) = match (period.days, period.month.as_deref(), period.from.as_deref(), period.to.as_deref()) {
        (days, None, None, None) => last_days(days.unwrap_or(30))?,
        (None, Some(month), None, None) => calendar_month(month)?,
        (None, None, Some(from), Some(to)) => range(from, to)?,
        (None, None, Some(_), None) => return Err(Error::invalid("to", "The range needs its last day.")),
        (None, None, None, Some(_)) => return Err(Error::invalid("from", "The range needs its first day.")),
        (days, ..) => {
            let field = if days.is_some() { "days" } else { "month" };
            return Err(Error::invalid(field, "Give only one of `days`, `month`, or `from` with `to`."));
        }
    };
    Ok(std::iter::successors(Some(first), |day| Some(*day + DAY)).take_while(|day| *day <= last).collect())
}

fn last_days(count: u32) -> Result<(Timestamp, Timestamp)> {
    if !(1..=MOST_DAYS).contains(&count) {
        return Err(Error::invalid("days", format!("The days must be between 1 and {MOST_DAYS}.")));
    }
    let today = Timestamp::now().day();
    Ok((today - DAY * (count - 1), today))
}

fn calendar_month(month: &str) -> Result<(Timestamp, Timestamp)> {
    let first = date(&format!("{month}-01"))
        .ok_or_else(|| Error::invalid("month", "The month must be one such as 2027-01, in 1970 or later."))?;
    Ok((first, first.next_month() - DAY))
}

fn range(from: &str, to: &str) -> Result<(Timestamp, Timestamp)> {
    let read = |field, which, text| {
        let rule = format!("The {which} day must be a real date such as 2027-01-05, in 1970 or later.");
        date(text).ok_or_else(|| Error::invalid(field, rule))
    };
    let (first, last) = (read("from", "first", from)?, read("to", "last", to)?);
    if last < first {
        return Err(Error::invalid("to", "The range ends before it begins."));
    }
    if last.since(first) >= DAY * MOST_DAYS {
        return Err(Error::invalid("to", format!("A range has at most {MOST_DAYS} days.")));
    }
    Ok((first, last))
}

/// The start of a day that is written exactly as `2027-01-05`.
fn date(text: &str) -> Option<Timestamp> {
    // chrono also reads single digits, blanks and signed years of any length.
    let date = text.parse::<NaiveDate>().ok().filter(|date| date.to_string() == text && !text.starts_with('+'))?;
    Some(Timestamp(date.and_time(NaiveTime::MIN).and_utc().timestamp_millis())).filter(|day| day.0 >= 0)
}
