//! What is wrong with a card, and what changed between two.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The card breaks the specification.
    Error,
    /// Some readers will stumble.
    Warning,
    /// The card is valid, but hard for a router to choose.
    Advice,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Finding {
    pub severity: Severity,
    /// A JSON path, such as `$.skills[0].tags`.
    pub path: String,
    pub message: String,
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Identity,
    Capability,
    Contract,
    Trust,
}

impl Layer {
    pub const ALL: [Self; 4] = [Self::Identity, Self::Capability, Self::Contract, Self::Trust];

    pub fn title(self) -> &'static str {
        match self {
            Self::Identity => "Identity",
            Self::Capability => "Capability",
            Self::Contract => "Contract",
            Self::Trust => "Trust",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CardChange {
    pub layer: Layer,
    /// Whether a reader who holds the old card can now go wrong. Otherwise the change is additive.
    pub breaking: bool,
    pub summary: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CardDiff {
    /// In the order of their layers.
    pub changes: Vec<CardChange>,
    /// Whether something breaks that no rise of a semantic version's major number announced.
    pub breaking: bool,
}
