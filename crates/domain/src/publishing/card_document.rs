//! The card: a pure function of an agent's rows.

use a2a::card::{CardContent, Endpoint, SkillEntry};
use a2a_client::card::Card;
use serde_json::Value;
use types::agents::DoorState;

use crate::{Error, Result, base::PublicUrl, catalog::skills::SkillHead, store::rows::agent};

/// The header that carries a partner's key.
const KEY_HEADER: &str = "X-Embed-Key";
/// Clients file their credentials under this name, so it must never change.
const KEY_SCHEME: &str = "embedKey";
const DEPRECATED_TAG: &str = "deprecated";

/// The card without its signatures. `followed` are a counterparty's skills, which replace the agent's own.
pub(super) fn build(
    origin: &PublicUrl,
    agent: &agent::Model,
    door: &DoorState,
    skills: &[SkillHead],
    followed: Option<Vec<SkillEntry>>,
) -> Value {
    let content = CardContent {
        name: agent.name.clone(),
        description: agent.description.clone(),
        skills: followed.unwrap_or_else(|| skills.iter().map(skill_entry).collect()),
        answers_json: agent.engine.can_answer_json(),
        endpoint: (*door == DoorState::Open).then(|| Endpoint {
            url: origin.door(agent.id),
            key_scheme: KEY_SCHEME,
            key_header: KEY_HEADER,
        }),
    };
    content.document()
}

pub(super) fn version_of(document: &Value) -> &str {
    document["version"].as_str().unwrap_or_default()
}

pub(super) fn skill_entry(skill: &SkillHead) -> SkillEntry {
    let mut tags: Vec<String> = Vec::new();
    for word in skill.name.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        // A skill about deprecated things is not itself deprecated.
        if !word.is_empty() && word != DEPRECATED_TAG && !tags.iter().any(|tag| tag == word) {
            tags.push(word.into());
        }
    }
    if tags.is_empty() {
        tags.push("skill".into());
    }
    tags.extend(skill.deprecated.then(|| DEPRECATED_TAG.into()));
    SkillEntry { id: skill.slug.clone(), name: skill.name.clone(), description: skill.description.clone(), tags }
}

/// One of our own cards as a client reads it, for advice and for diffs.
pub(super) fn read(document: Value) -> Result<Card> {
    Card::from_json(document).map_err(|cause| Error::conflict(format!("The card cannot be reviewed: {cause}.")))
}
