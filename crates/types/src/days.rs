use serde::{Deserialize, Serialize};

/// The last few days, a calendar month, or a range of dates: at most one of the three. Days are UTC.
// The parameters have no `example`: the reference page would fill in all of them, and they exclude each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Period {
    /// The last so many days, today included. 30 unless this, `month` or a range is given.
    #[cfg_attr(feature = "server", param(minimum = 1, maximum = 366))]
    pub days: Option<u32>,
    /// A calendar month in UTC, such as `2027-01`.
    #[cfg_attr(feature = "server", param(pattern = "^[0-9]{4}-[0-9]{2}$"))]
    pub month: Option<String>,
    /// The first day of a range in UTC, such as `2027-01-05`. It needs `to`.
    #[cfg_attr(feature = "server", param(format = Date))]
    pub from: Option<String>,
    /// The last day of the range, such as `2027-01-20`. It is included, and a range has at most 366 days.
    #[cfg_attr(feature = "server", param(format = Date))]
    pub to: Option<String>,
}
