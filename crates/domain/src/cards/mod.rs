//! The card: a pure function of an agent's rows.

pub mod review;

use std::sync::Arc;

use a2a::publish::{Advert, AdvertSkill};
use bytes::Bytes;
use serde_json::Value;
use types::agents::DoorState;

use crate::{PublicUrl, access::LinkHolder, profile::SkillHead, rows::agent};

/// A card as every reader gets it.
pub struct Card {
    pub version: String,
    pub etag: Bytes,
    pub body: Bytes,
}

pub fn read_by_link(holder: &LinkHolder) -> &Card {
    &holder.profile.card
}

/// The card without its signatures.
pub(crate) fn document(origin: &PublicUrl, agent: &agent::Model, door: &DoorState, skills: &[SkillHead]) -> Value {
    let advert = Advert {
        name: agent.name.clone(),
        description: agent.description.clone(),
        skills: skills.iter().map(advertise).collect(),
        endpoint: (*door == DoorState::Open).then(|| origin.door(agent.id)),
    };
    advert.card()
}

fn advertise(skill: &SkillHead) -> AdvertSkill {
    let mut tags: Vec<String> = Vec::new();
    for word in skill.name.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        if !word.is_empty() && !tags.iter().any(|tag| tag == word) {
            tags.push(word.into());
        }
    }
    if tags.is_empty() {
        tags.push(skill.name.clone());
    }
    AdvertSkill { id: skill.slug.clone(), name: skill.name.clone(), description: skill.description.clone(), tags }
}

/// Turns documents into served cards.
#[derive(Default)]
pub(crate) struct Press {}

impl Press {
    pub fn card(&self, document: Value) -> Arc<Card> {
        let version = document["version"].as_str().unwrap_or_default().to_owned();
        Arc::new(Card { etag: format!("W/\"{version}\"").into(), body: document.to_string().into(), version })
    }
}
