//! Searching an agent's skills, and the questions that they did not answer.

use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum SearchModelState {
    /// With the reason why the last download failed, if one did.
    Missing {
        failure: Option<String>,
    },
    Downloading {
        percent: u8,
    },
    Ready,
    /// Its files are there, but cannot be loaded.
    Unusable {
        failure: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TrialQuery {
    /// In a caller's words.
    #[serde(default)]
    #[cfg_attr(feature = "server", param(max_length = 2_000))]
    pub question: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SearchTrial {
    pub verdict: Verdict,
    /// Best first.
    pub matches: Vec<Match>,
}

/// What the lookup does: quote the first match, name sections that may help, or say that it found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(as = SearchVerdict))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Answer,
    Unsure,
    Nothing,
}

/// A passage, and why it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(as = SearchMatch))]
pub struct Match {
    /// The skill's name.
    pub skill: String,
    /// Of the document. Null for the skill's body.
    pub path: Option<String>,
    pub title: String,
    /// Outermost first.
    pub headings: Vec<String>,
    pub url: Option<String>,
    pub text: String,
    /// The question's words that it has.
    pub words: Vec<String>,
    /// Their share of the question, from 0 to 1. Rare words count for more.
    pub coverage: f64,
    /// How close it is in meaning, up to 1. Null if words alone decided.
    pub similarity: Option<f64>,
}

/// Questions with the same words, which partners asked and the agent declined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Unanswered {
    pub id: String,
    /// One of the wordings, cut at 500 bytes.
    pub question: String,
    pub times: i64,
    pub last_asked_at: Timestamp,
}
