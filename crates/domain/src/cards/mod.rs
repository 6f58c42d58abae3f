//! The card: a pure function of an agent's rows.

pub mod history;
mod impact;
mod panel;
mod press;
pub mod public;
mod read;
pub mod review;

use a2a::publish::{Advert, AdvertSkill};
pub use impact::impact;
pub use panel::panel;
pub use press::Card;
pub(crate) use press::{Editions, Press};
pub use read::{preview, read_by_link, read_by_partner, read_public};
use serde_json::Value;
use types::agents::DoorState;

use crate::{PublicUrl, profile::SkillHead, rows::agent};

const DEPRECATED_TAG: &str = "deprecated";

/// The card without its signatures. `followed` are a counterparty's skills, which replace the agent's own.
fn document(
    origin: &PublicUrl,
    agent: &agent::Model,
    door: &DoorState,
    skills: &[SkillHead],
    followed: Option<Vec<AdvertSkill>>,
) -> Value {
    let advert = Advert {
        name: agent.name.clone(),
        description: agent.description.clone(),
        skills: followed.unwrap_or_else(|| skills.iter().map(advertise).collect()),
        answers_json: agent.engine.can_answer_json(),
        endpoint: (*door == DoorState::Open).then(|| origin.door(agent.id)),
    };
    advert.card()
}

fn version_of(document: &Value) -> &str {
    document["version"].as_str().unwrap_or_default()
}

fn advertise(skill: &SkillHead) -> AdvertSkill {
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
    AdvertSkill { id: skill.slug.clone(), name: skill.name.clone(), description: skill.description.clone(), tags }
}
