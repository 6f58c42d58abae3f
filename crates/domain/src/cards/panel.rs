use serde_json::Value;
use types::{
    AgentId, Timestamp,
    cards::{CardPanel, CardPreview, CardSkill},
};

use super::{advertise, public, review};
use crate::{
    App, Error, Result,
    access::Member,
    links,
    profile::{Profile, SkillHead},
};

/// The card, from the very bytes that readers get, with all that decides who gets it and what answers behind it.
pub async fn panel(app: &App, member: &Member, agent: AgentId) -> Result<CardPanel> {
    let profile = Profile::of(app, member, agent).await?;
    let now = Timestamp::now();
    let card = profile.card(app, now);
    let document: Value = serde_json::from_slice(&card.body).map_err(Error::internal)?;
    let row = &profile.agent;
    Ok(CardPanel {
        agent,
        state: row.state,
        preview: CardPreview {
            name: row.name.clone(),
            description: row.description.clone(),
            skills: profile.skills.iter().map(readable).collect(),
        },
        json: format!("{document:#}"),
        version: card.version.to_string(),
        keys: profile.editions.keyring.signing_at(now).map(|held| held.view.clone()).collect(),
        jwks_url: app.settings.public_url.jwks(),
        link: links::live(app, member, agent).await?,
        door: profile.door.clone(),
        published_at: row.published_at,
        visibility: row.visibility,
        endpoint: app.settings.public_url.door(agent),
        card_url: public::url(app, agent),
        public: row.card_public,
        public_max_age: public::MAX_AGE,
        public_stale_age: public::STALE_AGE,
        origin_card: public::origin_agent(&app.db.read).await? == Some(agent),
        advice: review::advice(&document)?,
    })
}

fn readable(skill: &SkillHead) -> CardSkill {
    let a2a::publish::AdvertSkill { id, name, description, tags } = advertise(skill);
    CardSkill { id, name, description, tags, deprecated: skill.deprecated }
}
