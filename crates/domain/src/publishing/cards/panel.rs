use a2a::card::SkillEntry;
use serde_json::Value;
use types::{
    AgentId, Timestamp,
    cards::{CardPanel, CardPreview, CardSkill},
};

use super::public;
use crate::{
    Error, Result,
    catalog::skills::SkillHead,
    people::Member,
    publishing::{Publishing, cache, card_document, links, public_agents},
};

/// The card, from the very bytes that readers get, with all that decides who gets it and what answers behind it.
pub async fn panel(app: &Publishing, member: &Member, agent: AgentId) -> Result<CardPanel> {
    let snapshot = cache::own_agent(app, member, agent).await?;
    let now = Timestamp::now();
    let card = snapshot.card(app, now);
    let document: Value = serde_json::from_slice(&card.body).map_err(Error::internal)?;
    let row = &snapshot.agent;
    Ok(CardPanel {
        agent,
        state: row.state,
        preview: CardPreview {
            name: row.name.clone(),
            description: row.description.clone(),
            skills: snapshot.skills.iter().map(readable).collect(),
        },
        json: format!("{document:#}"),
        version: card.version.to_string(),
        keys: snapshot.signed.keyring.signing_at(now).map(|held| held.view.clone()).collect(),
        jwks_url: app.settings.public_url.jwks(),
        link: links::live(app, member, agent).await?,
        door: snapshot.door.clone(),
        published_at: row.published_at,
        visibility: row.visibility,
        endpoint: app.settings.public_url.door(agent),
        card_url: public::url(app, agent),
        public: row.card_public,
        public_max_age: public::MAX_AGE,
        public_stale_age: public::STALE_AGE,
        origin_card: public_agents::origin_agent(&app.db.read).await? == Some(agent),
        advice: card_document::read(document)?.advice(),
    })
}

fn readable(skill: &SkillHead) -> CardSkill {
    let SkillEntry { id, name, description, tags, .. } = card_document::skill_entry(skill);
    CardSkill { id, name, description, tags, deprecated: skill.deprecated }
}
