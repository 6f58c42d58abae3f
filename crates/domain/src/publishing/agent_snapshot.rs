//! An agent at one moment: all that its card and its turns are made from.

use std::{any::Any, sync::Arc};

use a2a::card::Abilities;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use tokio::sync::OnceCell;
use types::{
    AgentId, Timestamp,
    agents::EngineKind,
    channels::{Channel, WebsiteSettings},
};

use super::{
    Publishing, card_document,
    signed_cards::{SignedCard, SignedVariants},
    signing::Keyring,
};
use crate::{
    Result,
    catalog::{door::Doors, skills::SkillHead},
    store::{
        db::Transaction,
        rows::{agent, binding},
    },
};

pub(crate) struct AgentSnapshot {
    pub agent: agent::Model,
    pub doors: Doors,
    /// Set while it is published on a website.
    pub website: Option<Arc<WebsiteSettings>>,
    pub skills: Vec<SkillHead>,
    pub takes_files: bool,
    /// Every media type that the card names, by default or on a skill.
    pub input_modes: Vec<String>,
    pub output_modes: Vec<String>,
    /// The URIs of the card's extensions.
    pub extensions: Vec<String>,
    abilities: Abilities,
    pub(super) signed: SignedVariants,
    /// What the floor above makes of it at the first turn.
    pub runtime: OnceCell<Arc<dyn Any + Send + Sync>>,
}

impl AgentSnapshot {
    /// None for an agent that is unknown or deleted.
    pub(super) async fn load(db: &Transaction, id: AgentId, keyring: Arc<Keyring>) -> Result<Option<Self>> {
        let found = agent::Entity::find_by_id(id).filter(agent::Column::DeletedAt.is_null()).one(db).await?;
        let Some(agent) = found else { return Ok(None) };
        let skills = SkillHead::attached_to(db, id).await?;
        let abilities = card_document::abilities(db, &agent, &skills).await?;
        let doors = Doors::of(db, &agent).await?;
        Ok(Some(Self {
            website: doors.binding(Channel::Website).map(binding::Model::website).transpose()?.flatten().map(Arc::new),
            doors,
            skills,
            takes_files: agent.engine == EngineKind::Upstream || !agent.model_options()?.files.is_empty(),
            input_modes: abilities.all_input_modes(),
            output_modes: abilities.all_output_modes(),
            extensions: abilities.extensions.iter().map(|extension| extension.uri.clone()).collect(),
            abilities,
            signed: SignedVariants::new(keyring),
            runtime: OnceCell::new(),
            agent,
        }))
    }

    pub(super) fn card(&self, app: &Publishing, now: Timestamp) -> &Arc<SignedCard> {
        self.signed.at(now, &app.signed_cards, || {
            card_document::build(&app.settings.public_url, &self.agent, &self.doors, self.abilities.clone())
        })
    }
}
