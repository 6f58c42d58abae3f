//! Reads what was typed into a field, refusing it under that field's name.

use std::str::FromStr;

use types::{Error, Result, Timestamp};

/// A whole number may have commas between its thousands, as the cabinet writes it.
pub fn optional_number<T: FromStr>(field: &str, typed: &str) -> Result<Option<T>> {
    let typed = typed.trim();
    let grouped = typed.split(',').skip(1).all(|group| group.len() == 3);
    let digits = if grouped { typed.replace(',', "") } else { typed.into() };
    let read = || digits.parse().map_err(|_| Error::invalid(field, "Enter a whole number."));
    (!typed.is_empty()).then(read).transpose()
}

pub fn number<T: FromStr>(field: &str, typed: &str) -> Result<T> {
    optional_number(field, typed)?.ok_or_else(|| Error::invalid(field, "Enter a whole number."))
}

pub fn price(field: &str, typed: &str) -> Result<Option<f64>> {
    let typed = typed.trim().trim_start_matches('$');
    let read = || typed.parse().map_err(|_| Error::invalid(field, "Enter a price such as 2.50, or leave it empty."));
    (!typed.is_empty()).then(read).transpose()
}

/// Entries that are parted by spaces, lines or commas.
pub fn list(typed: &str) -> Vec<String> {
    typed.split(|c: char| c.is_whitespace() || c == ',').filter(|entry| !entry.is_empty()).map(Into::into).collect()
}

/// The last second of a day such as `2027-01-31`, in UTC.
pub fn end_of_day(field: &str, typed: &str) -> Result<Option<Timestamp>> {
    let read = || {
        serde_json::from_value(format!("{typed}T23:59:59Z").into())
            .map_err(|_| Error::invalid(field, "Enter a real date with its day, month and year, or leave it empty."))
    };
    (!typed.is_empty()).then(read).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_is_read_only_between_thousands() {
        assert_eq!(number::<i64>("limit", " 5,000,000 "), Ok(5_000_000));
        assert_eq!(number::<i64>("limit", "1,5").unwrap_err().field.as_deref(), Some("limit"));
        assert!(price("price", "1,500").is_err());
    }
}
