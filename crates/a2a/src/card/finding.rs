use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The card breaks the specification, and a strict reader refuses it or cannot use it.
    Error,
    /// Some readers will stumble.
    Warning,
    /// The card is valid, but hard for a router to choose.
    Advice,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Advice => "advice",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// A JSON path, such as `$.skills[0].tags`.
    pub path: String,
    pub message: String,
    pub remedy: String,
}
