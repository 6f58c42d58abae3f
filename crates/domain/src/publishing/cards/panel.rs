use a2a_client::card::{Card, Extension, Skill};
use serde_json::Value;
use types::{
    AgentId, Timestamp,
    cards::{CardExtension, CardPanel, CardPreview, CardSkill},
    channels::Channel,
};

use super::public;
use crate::{
    Error, Result,
    people::Member,
    publishing::{Publishing, cache, card_document, links, public_agents},
};

/// The card, from the very bytes that readers get, with all that decides who gets it and what answers behind it.
pub async fn panel(app: &Publishing, member: &Member, agent: AgentId) -> Result<CardPanel> {
    let snapshot = cache::own_agent(app, member, agent).await?;
    let now = Timestamp::now();
    let card = snapshot.card(app, now);
    let document: Value = serde_json::from_slice(&card.body).map_err(Error::internal)?;
    let served = card_document::read(document)?;
    let row = &snapshot.agent;
    Ok(CardPanel {
        agent,
        state: row.state,
        preview: preview(&served),
        json: format!("{:#}", served.document()),
        version: card.version.to_string(),
        keys: snapshot.signed.keyring.signing_at(now).map(|held| held.view.clone()).collect(),
        jwks_url: app.settings.public_url.jwks(),
        link: links::live(app, member, agent).await?,
        door: snapshot.doors.state(Channel::A2a),
        published_at: snapshot.doors.binding(Channel::A2a).map(|binding| binding.published_at),
        visibility: snapshot.doors.shows_remarks(Channel::A2a),
        endpoint: app.settings.public_url.door(agent),
        card_url: public::url(app, agent),
        public: row.card_public,
        public_max_age: public::MAX_AGE,
        public_stale_age: public::STALE_AGE,
        origin_card: public_agents::origin_agent(&app.db.read).await? == Some(agent),
        advice: served.advice(),
    })
}

pub(crate) fn preview(card: &Card) -> CardPreview {
    let skill = |skill: &Skill| {
        let Skill { id, name, description, tags, examples, input_modes, output_modes, .. } = skill.clone();
        CardSkill {
            id,
            name,
            description,
            tags,
            examples,
            input_modes,
            output_modes,
            deprecated: skill.is_deprecated(),
        }
    };
    let extension = |Extension { uri, description, required, .. }| CardExtension { uri, description, required };
    CardPreview {
        name: card.name.clone(),
        description: card.description.clone(),
        skills: card.skills.iter().map(skill).collect(),
        input_modes: card.input_modes.clone(),
        output_modes: card.output_modes.clone(),
        extensions: card.extensions.iter().cloned().map(extension).collect(),
        endpoint: card.interfaces.first().map(|interface| interface.url.clone()),
    }
}
