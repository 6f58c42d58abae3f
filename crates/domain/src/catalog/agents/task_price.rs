//! An agent's price for a task. People give it in US dollars, and it is kept in millionths like every cost.

use crate::{Error, Result};

const MICROS_PER_DOLLAR: f64 = 1e6;
const HIGHEST_DOLLARS: f64 = 10_000.0;

pub(super) fn from_dollars(wanted: Option<f64>) -> Result<Option<i64>> {
    let Some(wanted) = wanted else { return Ok(None) };
    if !(0.0..=HIGHEST_DOLLARS).contains(&wanted) {
        return Err(Error::invalid(
            "task_price",
            format!("The task price must be from 0 to {HIGHEST_DOLLARS} dollars."),
        ));
    }
    let micros = (wanted * MICROS_PER_DOLLAR).round() as i64;
    if micros == 0 && wanted > 0.0 {
        return Err(Error::invalid("task_price", "The smallest task price above 0 is 0.000001 dollars."));
    }
    Ok(Some(micros))
}

pub(crate) fn in_dollars(micros: i64) -> f64 {
    micros as f64 / MICROS_PER_DOLLAR
}
