use serde::{Deserialize, Serialize};

/// The last few days, today included. Days are UTC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Period {
    /// 30 unless given.
    #[cfg_attr(feature = "server", param(minimum = 1, maximum = 366))]
    pub days: Option<u32>,
}
