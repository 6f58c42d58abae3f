//! The card: a pure function of an agent's rows.

use a2a::card::{Abilities, CardContent, Endpoint, OauthServer, SkillEntry};
use a2a_client::card::Card;
use sea_orm::ConnectionTrait;
use serde_json::Value;
use types::{agents::DoorState, channels::Channel};

use crate::{
    Error, Result,
    base::{PublicUrl, oauth},
    catalog::{directory::fronting, door::Doors, skills::SkillHead},
    store::rows::agent,
};

/// The header that carries a partner's key.
const KEY_HEADER: &str = "X-Embed-Key";
/// Clients file their credentials under this name, so it must never change.
const KEY_SCHEME: &str = "embedKey";
const DEPRECATED_TAG: &str = "deprecated";

/// A counterparty's abilities if the agent answers through one, and otherwise those of its own skills.
pub(super) async fn abilities(
    db: &impl ConnectionTrait,
    agent: &agent::Model,
    skills: &[SkillHead],
) -> Result<Abilities> {
    if let Some(fronted) = fronting::abilities(db, agent).await? {
        return Ok(fronted);
    }
    let mut own = Abilities::in_text(skills.iter().map(skill_entry).collect());
    for media_type in agent.model_options()?.files.iter().flat_map(|kind| kind.media_types()) {
        if !own.input_modes.iter().any(|listed| listed == media_type) {
            own.input_modes.push((*media_type).into());
        }
    }
    Ok(own)
}

/// The card without its signatures.
pub(super) fn build(origin: &PublicUrl, agent: &agent::Model, doors: &Doors, abilities: Abilities) -> Value {
    let content = CardContent {
        name: agent.name.clone(),
        description: agent.description.clone(),
        abilities,
        endpoint: (doors.state(Channel::A2a) == DoorState::Open).then(|| Endpoint {
            url: origin.door(agent.id),
            key_scheme: KEY_SCHEME,
            key_header: KEY_HEADER,
            oauth: doors.takes_tokens(Channel::A2a).then(|| oauth_server(origin)),
            push_notifications: doors.binding(Channel::A2a).is_some_and(|binding| binding.push),
        }),
    };
    content.document()
}

fn oauth_server(origin: &PublicUrl) -> OauthServer {
    OauthServer {
        metadata_url: format!("{origin}{}", oauth::SERVER_METADATA_PATH),
        authorization_url: format!("{origin}{}", oauth::AUTHORIZE_PATH),
        token_url: format!("{origin}{}", oauth::TOKEN_PATH),
        scope: oauth::SCOPE,
    }
}

pub(super) fn version_of(document: &Value) -> &str {
    document["version"].as_str().unwrap_or_default()
}

fn skill_entry(skill: &SkillHead) -> SkillEntry {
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
    SkillEntry {
        id: skill.slug.clone(),
        name: skill.name.clone(),
        description: skill.description.clone(),
        tags,
        ..SkillEntry::default()
    }
}

/// One of our own cards as a client reads it, for advice and for diffs.
pub(super) fn read(document: Value) -> Result<Card> {
    Card::from_json(document).map_err(|cause| Error::conflict(format!("The card cannot be reviewed: {cause}.")))
}
