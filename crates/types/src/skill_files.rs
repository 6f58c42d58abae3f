use serde::{Deserialize, Serialize};

use crate::skills::Skill;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Imported {
    /// The skills of the file, new or updated.
    pub items: Vec<Skill>,
    /// What was left out or departs from the format.
    pub warnings: Vec<String>,
}

/// A text file that came in a skill's folder. The agent answers from it as from the body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ReferenceFile {
    pub path: String,
    pub characters: i64,
}
