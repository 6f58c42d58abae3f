//! A team's settings as files, and what applying such files does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::review::CardDiff;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({
    "files": {"agents/front-desk.yaml": "name: Front desk\ndescription: Answers questions about deliveries.\n"}
}))))]
#[serde(deny_unknown_fields)]
pub struct SettingsFiles {
    /// Each file's text, under its path in the folder.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ApplyOptions {
    /// Says what would be done, and stores nothing.
    pub dry_run: Option<bool>,
    /// Deletes the agents, skills and documents that the files lack, and revokes the partners that they lack.
    pub prune: Option<bool>,
    /// Applies a plan that is `breaking`.
    pub allow_breaking: Option<bool>,
    /// The `token` of a dry run. The call is then refused unless it does just what that said.
    pub token: Option<String>,
}

/// What applying the files does, or would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SettingsPlan {
    /// Empty if the server matches the files.
    pub changes: Vec<PlannedChange>,
    /// The cards that change, of agents that are there before and after.
    pub cards: Vec<PlannedCard>,
    /// What only the server has, and `prune` would delete, under the paths that an export gives it.
    pub kept: Vec<String>,
    pub warnings: Vec<String>,
    /// Whether a card's diff is breaking, or a change `breaks` something.
    pub breaking: bool,
    /// Names these files with these changes.
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct PlannedChange {
    pub action: PlannedAction,
    /// Of the agent's or the partner's file, or of the skill's folder.
    pub path: String,
    pub name: String,
    /// A line for each setting or document that changes.
    pub details: Vec<String>,
    /// What callers lose, besides what a card's diff says.
    pub breaks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PlannedAction {
    Add,
    Change,
    /// A partner is revoked, and its records stay.
    Delete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct PlannedCard {
    /// Of the agent's file.
    pub path: String,
    pub diff: CardDiff,
    /// How many have fetched the card lately.
    pub readers: u64,
}
