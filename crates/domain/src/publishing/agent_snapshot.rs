//! An agent at one moment: all that its card and its turns are made from.

use std::sync::Arc;

use a2a::card::SkillEntry;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use types::{AgentId, Timestamp, agents::DoorState};

use super::{
    Publishing, card_document,
    signed_cards::{SignedCard, SignedVariants},
    signing::Keyring,
};
use crate::{
    Result,
    catalog::{directory::fronting, door, skills::SkillHead},
    store::{cache::ConsistentRead, rows::agent},
};

pub(crate) struct AgentSnapshot {
    pub generation: i64,
    pub agent: agent::Model,
    pub door: DoorState,
    pub skills: Vec<SkillHead>,
    /// Its counterparty's, if it answers through one.
    followed_skills: Option<Vec<SkillEntry>>,
    pub(super) signed: SignedVariants,
}

impl AgentSnapshot {
    /// None for an agent that is unknown or deleted.
    pub(super) async fn load(read: &ConsistentRead<'_>, id: AgentId, keyring: Arc<Keyring>) -> Result<Option<Self>> {
        let db = &read.db;
        let found = agent::Entity::find_by_id(id).filter(agent::Column::DeletedAt.is_null()).one(db).await?;
        let Some(agent) = found else { return Ok(None) };
        Ok(Some(Self {
            generation: read.generation,
            door: door::state(db, &agent).await?,
            skills: SkillHead::attached_to(db, id).await?,
            followed_skills: fronting::skills(db, &agent).await?,
            signed: SignedVariants::new(keyring),
            agent,
        }))
    }

    pub(super) fn card(&self, app: &Publishing, now: Timestamp) -> &Arc<SignedCard> {
        self.signed.at(now, &app.signed_cards, || {
            let (origin, followed) = (&app.settings.public_url, self.followed_skills.clone());
            card_document::build(origin, &self.agent, &self.door, &self.skills, followed)
        })
    }
}
